"""A frozen member's features for many crops, each computed once."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from herbify_tf.base.progress import on_every_core
from herbify_tf.data.cache import Cache
from herbify_tf.imaging.decoding import model_input
from herbify_tf.imaging.measuring import measures
from herbify_tf.input_pipeline.cache_keys import features_key, measures_key
from herbify_tf.input_pipeline.crop_cache import CropCache
from herbify_tf.input_pipeline.crops import Crop
from herbify_tf.input_pipeline.examples import Examples
from herbify_tf.input_pipeline.feature_extractor import FeatureExtractor
from herbify_tf.input_pipeline.pictures import Picture
from herbify_tf.models.members import takes_whole_photo
from herbify_tf.models.networks import MEASURES, Networks

GPU_BATCH = 64


def head_inputs(
    networks: Networks, variant: str, examples: Examples, rows: int
) -> dict[str, np.ndarray]:
    """What the variant's head takes, for the first `rows` crops."""
    size, members = networks.crop_size(variant), networks.variants[variant]
    inputs = {x: example_features(networks.members[x], examples, rows, size) for x in members}
    if networks.recipe.measures and variant == "ensemble":
        inputs[MEASURES] = _measured(examples.keys(size)[:rows], examples.crops)
    return inputs


def example_features(member: keras.Model, examples: Examples, rows: int, size: int) -> np.ndarray:
    """For the first `rows` crops, with the plain ones cut at `size`."""
    crops, keys, plain = examples.crops, examples.keys(size)[:rows], len(examples.pictures)
    if not takes_whole_photo(member):
        return _features(member, keys, crops.__getitem__, crops.cache)
    parts = [picture_features(member, examples.pictures, crops, size)]
    if augmented := keys[plain:]:
        parts.append(_features(member, augmented, crops.__getitem__, crops.cache))
    return np.concatenate(parts)


def picture_features(
    member: keras.Model, pictures: Sequence[Picture], crops: CropCache, size: int | None = None
) -> np.ndarray:
    """For pictures as a graph that cuts at `size`, by default the largest, shows them."""
    if not takes_whole_photo(member) or crops.cropper.steps:
        crops.add_plain(pictures)
        keys = [crops.key(picture, size or crops.cropper.sizes[-1]) for picture in pictures]
        return _features(member, keys, crops.__getitem__, crops.cache)
    side, by_key = member.input["pixels"].shape[1], {f"whole/{x.name}": x for x in pictures}

    def whole(key: str) -> Crop:
        return Crop.plain(model_input(by_key[key].read(), side))

    return _features(member, [f"whole/{x.name}" for x in pictures], whole, crops.cache)


def _features(
    member: keras.Model, keys: Sequence[str], crop: Callable[[str], Crop], cache: Cache
) -> np.ndarray:
    """float16 [crop, feature]"""
    size, title = member.input["pixels"].shape[1], f"{member.name} features"
    network = keras.Model(member.input, {"features": member.output["features"]})

    def on_cpu(wanted: Sequence[str]) -> Iterator[np.ndarray]:
        run = FeatureExtractor(network)
        return on_every_core(lambda key: run(**crop(key).inputs(size))["features"], wanted, title)

    def on_gpu(wanted: Sequence[str]) -> Iterator[np.ndarray]:
        for start in tqdm(range(0, len(wanted), GPU_BATCH), title, unit_scale=GPU_BATCH):
            batch = stacked(crop(key).inputs(size) for key in wanted[start : start + GPU_BATCH])
            yield from network.predict_on_batch(batch)["features"]

    gpu = tf.config.list_logical_devices("GPU")
    compute, backend = (on_gpu, "keras float32") if gpu else (on_cpu, "litert int8")
    return stored_rows(features_key(member, backend), keys, cache, compute)


def _measured(keys: Sequence[str], crops: CropCache) -> np.ndarray:
    def compute(wanted: Sequence[str]) -> Iterator[np.ndarray]:
        return on_every_core(lambda key: measures(crops[key].pixels), wanted, "measures")

    return stored_rows(measures_key(), keys, crops.cache, compute)


def stacked(examples: Iterable[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return keras.tree.map_structure(lambda *arrays: np.stack(arrays), *examples)


def stored_rows(
    name: str,
    keys: Sequence[str],
    cache: Cache,
    compute: Callable[[Sequence[str]], Iterator[np.ndarray]],
) -> np.ndarray:
    entries = {f"{name}/{key}": key for key in keys}
    if absent := sorted(cache.missing(entries)):
        rows = compute([entries[entry] for entry in absent])
        cache.write(zip(absent, (row.astype("<f2").tobytes() for row in rows), strict=True))
    return np.stack([np.frombuffer(cache[f"{name}/{key}"], "<f2") for key in keys])
