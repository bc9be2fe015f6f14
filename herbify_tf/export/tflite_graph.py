"""A variant's inference graph as a TFLite flatbuffer."""

from collections.abc import Callable
from functools import partial

import keras
import numpy as np
import tensorflow as tf

from herbify_tf.models.inference_graph import OpenSetGraph
from herbify_tf.runtime.manifest import Manifest
from herbify_tf.tflite.conversion import convert, convert_function, single_example
from herbify_tf.tflite.flatbuffer import parse, serialise
from herbify_tf.tflite.quantisation import quantise
from herbify_tf.tflite.tables import declare_tables, packed, write_tables


def converted(model: keras.Model, manifest: Manifest) -> Callable[[str], bytes]:
    """Gives the flatbuffer at any precision. A name head's tables stay open to `herbify teach`."""
    graph = model.get_layer("graph")
    if not isinstance(graph, OpenSetGraph):
        return partial(quantise, convert(model, manifest.outputs))
    tables = packed(graph.tables)
    flatbuffer = convert_function(
        lambda given: graph.answer(dict(given), given),
        [*single_example(model), *map(_of_any_length, tables, tables.values(), strict=True)],
        model.variables,
        manifest.outputs,
        graph.tagged,
    )

    def at(precision: str) -> bytes:
        flat = parse(quantise(flatbuffer, precision))
        declare_tables(flat, tables)
        write_tables(flat, graph.tables)
        return serialise(flat)

    return at


def _of_any_length(name: str, table: np.ndarray) -> tf.TensorSpec:
    return tf.TensorSpec(
        [None] * table.ndim, "int32" if table.dtype == "int32" else "float32", name
    )
