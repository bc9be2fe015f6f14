"""A frozen member's features for many views, each computed once."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from herbify_tf.data.cache import Cache, digest
from herbify_tf.imaging.measuring import measures
from herbify_tf.training.frozen import Frozen, on_every_core
from herbify_tf.training.views import View

GPU_BATCH = 64


def member_features(member: keras.Model, keys: Sequence[str], cache: Cache) -> np.ndarray:
    """float16 [view, feature], for the views stored under `keys`."""
    size, title = member.input["pixels"].shape[1], f"{member.name} features"
    network = keras.Model(member.input, {"features": member.output["features"]})

    def inputs(key: str) -> dict[str, np.ndarray]:
        return View.unpack(cache[key]).inputs(size)

    def on_cpu(wanted: Sequence[str]) -> Iterator[np.ndarray]:
        frozen = Frozen(network)
        return on_every_core(lambda key: frozen(**inputs(key))["features"], wanted, title)

    def on_gpu(wanted: Sequence[str]) -> Iterator[np.ndarray]:
        for start in tqdm(range(0, len(wanted), GPU_BATCH), title, unit_scale=GPU_BATCH):
            batch = stacked(map(inputs, wanted[start : start + GPU_BATCH]))
            yield from network.predict_on_batch(batch)["features"]

    shapes = [keras.tree.flatten(layer.output)[0].shape for layer in member.layers]
    name = digest([*(weight.numpy() for weight in member.weights), shapes])
    return _stored(name, keys, cache, on_gpu if tf.config.list_logical_devices("GPU") else on_cpu)


def measured_features(keys: Sequence[str], cache: Cache) -> np.ndarray:
    def one(key: str) -> np.ndarray:
        return measures(View.unpack(cache[key]).pixels)

    return _stored("measures", keys, cache, lambda wanted: on_every_core(one, wanted, "measures"))


def stacked(examples: Iterable[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return keras.tree.map_structure(lambda *arrays: np.stack(arrays), *examples)


def _stored(
    name: str,
    keys: Sequence[str],
    cache: Cache,
    compute: Callable[[Sequence[str]], Iterator[np.ndarray]],
) -> np.ndarray:
    entries = {f"{name}/{key}": key for key in keys}
    absent = sorted(cache.missing(entries))
    rows = compute([entries[entry] for entry in absent])
    cache.write(zip(absent, (row.astype("<f2").tobytes() for row in rows), strict=True))
    return np.stack([np.frombuffer(cache[f"{name}/{key}"], "<f2") for key in keys])
