"""Converts a Keras model to a TFLite flatbuffer."""

from collections.abc import Callable, Mapping, Sequence

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from herbify_tf.tflite.flatbuffer import serialise
from herbify_tf.tflite.scratch import scratch_folder

Tensors = Mapping[str, tf.Tensor]


def convert(model: keras.Model, outputs: Sequence[str]) -> bytes:
    """Float32, one example at a time, builtin ops only, with the outputs named and in order."""

    def run(inputs: Tensors) -> Tensors:
        return model(keras.tree.pack_sequence_as(model.input, [*inputs.values()]), training=False)

    return convert_function(run, single_example(model), model.variables, outputs)


def single_example(model: keras.Model) -> list[tf.TensorSpec]:
    return [tf.TensorSpec((1, *x.shape[1:]), x.dtype, x.name) for x in model.inputs]


def convert_function(
    function: Callable[[Tensors], Tensors],
    inputs: Sequence[tf.TensorSpec],
    variables: Sequence[keras.Variable],
    outputs: Sequence[str],
    tagged: Sequence[str] = (),
) -> bytes:
    """The `tagged` results are not outputs, but they alone of the other tensors have names."""
    names, wanted = [spec.name for spec in inputs], [*outputs, *tagged]

    @tf.function(autograph=False)
    def run(*given: tf.Tensor) -> Tensors:
        results = function(dict(zip(names, given, strict=True)))
        return {name: results[name] for name in wanted}

    # Freezing the graph in memory would hold about twenty copies of the weights.
    holder = tf.Module()
    holder.weights = [variable.value for variable in variables]
    with scratch_folder() as folder:
        tf.saved_model.save(holder, str(folder), run.get_concrete_function(*inputs))
        converter = tf.lite.TFLiteConverter.from_saved_model(str(folder))
        converter.canonicalizing_inf_as_min_max_float = False  # It reads each weight, slowly.
        converted = converter.convert()
    # This reader also fetches the weights of a large model, which lie after the flatbuffer.
    flat = flatbuffer_utils.read_model_from_bytearray(converted)
    for buffer in flat.buffers:
        if buffer.data is not None:  # Anything but an array is packed byte by byte.
            buffer.data = np.frombuffer(buffer.data, np.uint8)
    (subgraph,), (signature,) = flat.subgraphs, flat.signatureDefs
    for tensor in subgraph.tensors:
        tensor.name = b""

    def in_order(entries: list[schema.TensorMapT], names: Sequence[str]) -> list[int]:
        entries.sort(key=lambda entry: names.index(entry.name.decode()))
        for entry in entries:
            subgraph.tensors[entry.tensorIndex].name = entry.name
        return [entry.tensorIndex for entry in entries]

    subgraph.inputs = in_order(signature.inputs, names)
    subgraph.outputs = in_order(signature.outputs, wanted)[: len(outputs)]
    del signature.outputs[len(outputs) :]
    return serialise(flat)
