"""Converts a Keras model to a TFLite flatbuffer, and stores its weights in fewer bits."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from herbify_tf.export.scratch import scratch_folder

Operator = schema.BuiltinOperator
SMALLEST_PACKED = 1024


def convert(model: keras.Model, outputs: Sequence[str]) -> bytes:
    """Float32, one example at a time, builtin ops only, with the outputs named and in order."""
    specs = {x.name: tf.TensorSpec((1, *x.shape[1:]), x.dtype, x.name) for x in model.inputs}

    @tf.function(autograph=False)
    def run(*inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        results = model(keras.tree.pack_sequence_as(model.input, inputs), training=False)
        return {name: results[name] for name in outputs}

    # Freezing the graph in memory would hold about twenty copies of the weights.
    holder = tf.Module()
    holder.weights = [variable.value for variable in model.variables]
    with scratch_folder() as folder:
        tf.saved_model.save(holder, str(folder), run.get_concrete_function(*specs.values()))
        converted = tf.lite.TFLiteConverter.from_saved_model(str(folder)).convert()
    # This reader also fetches the weights of a large model, which lie after the flatbuffer.
    flat = flatbuffer_utils.read_model_from_bytearray(converted)
    for buffer in flat.buffers:
        if buffer.data is not None:  # Anything but an array is packed byte by byte.
            buffer.data = np.frombuffer(buffer.data, np.uint8)
    (subgraph,), (signature,) = flat.subgraphs, flat.signatureDefs

    def in_order(entries: list[schema.TensorMapT], names: Sequence[str]) -> list[int]:
        entries.sort(key=lambda entry: names.index(entry.name.decode()))
        for entry in entries:
            subgraph.tensors[entry.tensorIndex].name = entry.name
        return [entry.tensorIndex for entry in entries]

    subgraph.inputs = in_order(signature.inputs, list(specs))
    subgraph.outputs = in_order(signature.outputs, outputs)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(flat))


def quantise(flatbuffer: bytes, precision: str) -> bytes:
    """`int8` is dynamic range for dense layers, and float16 for convolutions.

    The converter offers only one precision for the whole file, but int8 makes the ViT faster and
    the CNN slower.
    """
    if precision == "float32":
        return flatbuffer
    flat = flatbuffer_utils.convert_bytearray_to_object(flatbuffer)
    subgraph = flat.subgraphs[0]
    unpack = Operator.DEQUANTIZE
    flat.operatorCodes.append(schema.OperatorCodeT(unpack, builtinCode=unpack, version=3))
    unpacking = []
    for operator in subgraph.operators:
        code = flat.operatorCodes[operator.opcodeIndex]
        dense = code.builtinCode == Operator.FULLY_CONNECTED
        if not dense and code.builtinCode not in (Operator.CONV_2D, Operator.DEPTHWISE_CONV_2D):
            continue
        tensor = subgraph.tensors[operator.inputs[1]]
        buffer = flat.buffers[tensor.buffer]
        if buffer.data is None or tensor.type != schema.TensorType.FLOAT32:
            continue
        weights = np.frombuffer(buffer.data, np.float32).reshape(tensor.shape)
        if weights.size < SMALLEST_PACKED:
            continue
        if dense and precision == "int8":
            scale = np.maximum(np.abs(weights).max(1), 1e-12) / 127
            packed = np.round(weights / scale[:, None]).astype(np.int8)
            tensor.type, code.version = schema.TensorType.INT8, 12
            tensor.quantization = schema.QuantizationParametersT(
                scale=scale, zeroPoint=np.zeros(len(scale), np.int64)
            )
        else:
            packed = weights.astype(np.float16)
            half = schema.TensorT(tensor.shape, schema.TensorType.FLOAT16, tensor.buffer)
            subgraph.tensors.append(half)
            tensor.buffer = 0
            inputs, outputs = [len(subgraph.tensors) - 1], [operator.inputs[1]]
            unpacking.append(schema.OperatorT(len(flat.operatorCodes) - 1, inputs, outputs))
        buffer.data = np.frombuffer(packed.tobytes(), np.uint8)
    subgraph.operators = unpacking + subgraph.operators
    return bytes(flatbuffer_utils.convert_object_to_bytearray(flat))
