"""The key of each kind of cached work, derived from all that goes into it."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import keras
import numpy as np

from herbify_tf.data.cache import digest

_PACKAGES = ("imaging", "input_pipeline", "models", "tflite", "training")
_LIBRARIES = ("tensorflow", "keras", "keras-hub", "ai-edge-litert", "albumentations", "pillow")
_NEVER_CACHED = ("name_fitting", "open_set_calibration", "closed_set_calibration", "thresholds")
"""What these compute is redone in every run, so one can work on them and keep hours of features."""
_SOURCES = sorted(
    path
    for package in _PACKAGES
    for path in (Path(__file__).parents[1] / package).glob("*.py")
    if path.stem not in _NEVER_CACHED
)
CODE = digest([*map(Path.read_bytes, _SOURCES), *map(version, _LIBRARIES)])
"""The source itself, since a version number does not change when a researcher edits it."""


def cropper_key(locator: keras.Model | None, input_size: int, steps: Sequence[str]) -> str:
    return digest([CODE, input_size, tuple(steps), *(locator.get_weights() if locator else ())])


def crop_key(cropper: str, picture: str, kind: object) -> str:
    """`kind` is a plain crop's size, an `augmentation_key`, or "scene" for a plant-free part."""
    return f"{cropper}/{picture[:2]}/{picture[:32]}-{kind}"


def augmentation_key(kind: str, seed: int, number: int, size: int, background: str | None) -> str:
    """`background` names the photo whose scene the plant may be pasted on."""
    return digest([kind, seed, number, size, background])[:16]


def features_key(network: keras.Model, backend: str, settings: object = None) -> str:
    """`backend` is the runtime and its precision; `settings` are what the weights do not show."""
    shapes = [keras.tree.flatten(layer.output)[0].shape for layer in network.layers]
    return digest([CODE, backend, settings, shapes, *(x.numpy() for x in network.weights)])


def measures_key() -> str:
    return digest([CODE, "measures"])


def member_key(
    initial_weights: Iterable[np.ndarray],
    settings: Iterable[object],
    crops: Sequence[str],
    targets: Iterable[np.ndarray],
    mixed_precision: bool,
    replicas: int,
) -> str:
    """Of a fine-tuned member. `targets` hold its labels, its teacher's answers and its sampling."""
    return digest([CODE, *initial_weights, *settings, crops, *targets, mixed_precision, replicas])
