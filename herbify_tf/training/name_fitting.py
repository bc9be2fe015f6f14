"""Computes a name head's weights in closed form, from text vectors and the training photos."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import keras
import numpy as np
from scipy.cluster.vq import kmeans

from herbify_tf.models.name_head import COMPONENTS, PROTOTYPES, NameHead
from herbify_tf.models.token_merging import unit

Features = Mapping[str, np.ndarray]

WHITENING_FLOOR = 0.3
TOWARDS_CLASS_MEAN = 0.25
MEAN_KEPT = 0.5


@dataclass(frozen=True)
class Names:
    """Unit text vectors, each [plant, group of prompts, width]."""

    classes: np.ndarray
    no_plant: np.ndarray
    decoys: np.ndarray


def set_names(head: NameHead, names: Names) -> None:
    """All lose their common mean, which changes no ranking and leaves int8 more to work with."""
    centre = names.decoys.mean((0, 1))
    for layer, vectors in (
        (head.class_names, class_vectors(names.classes)),
        (head.no_plant_names, names.no_plant),
        (head.decoy_names, names.decoys),
    ):
        _assign(layer, _by_column(vectors - centre))


def class_vectors(names: np.ndarray) -> np.ndarray:
    return _unit(names + TOWARDS_CLASS_MEAN * (names.mean(1)[:, None] - names))


def fit_prototypes(
    head: NameHead, features: Features, labels: np.ndarray, tuned: Collection[str] = ()
) -> None:
    """`labels` number the classes with photos; -1 is no plant.

    The `tuned` members count half, since they tell these photos apart better than they will others.
    """
    for name in head.members:
        head.standard[name].adapt(features[name])
    joined = _joined(head, features)
    centre = joined.mean(0)
    weights = np.concatenate(
        [np.full(features[x].shape[1], 0.5 if x in tuned else 1, np.float32) for x in head.members]
    )
    weighted = (joined - centre) * weights
    _, axes = np.linalg.eigh(weighted.T @ weighted)
    axes = weights[:, None] * axes[:, ::-1][:, :COMPONENTS]
    axes = np.pad(axes, [(0, 0), (0, COMPONENTS - axes.shape[1])])
    _assign(head.principal, axes, -centre @ axes)

    points = components(head, features)
    members = [labels == label for label in (*range(head.photographed), -1)]
    within = np.concatenate([points[own] - points[own].mean(0) for own in members if own.any()])
    spreads, axes = np.linalg.eigh(within.T @ within / len(within))
    whitening = axes / np.sqrt(np.abs(spreads) + WHITENING_FLOOR * spreads.mean() + 1e-9)
    _assign(head.whitening, whitening / np.abs(whitening).max())
    for layer, space in ((head.prototypes, points), (head.whitened_prototypes, points @ whitening)):
        _assign(layer, _by_column(np.stack([_prototypes(space[own]) for own in members])))


def fit_text_mapping(head: NameHead, features: Features, embeddings: np.ndarray) -> None:
    """Distils a teacher: predicts its `embeddings` of the same photos, less part of their mean.

    An unfamiliar photo is mapped close to that mean, which favours the same few names for all.
    """
    kernel, mean = _ridge(components(head, features), embeddings, 0.02)
    _assign(head.to_text, kernel, MEAN_KEPT * mean)


def fit_presence(head: NameHead, features: Features, present: np.ndarray) -> None:
    """`present` is [picture, class], and some pictures show two classes.

    A heavy penalty keeps it quiet on strangers' photos, and the scale undoes the shrinkage.
    """
    points = components(head, features)
    kernel, bias = _ridge(points, present, 0.7)
    scale = np.sum(present) / (np.sum((points @ kernel + bias) * present) + 1e-9)
    _assign(head.presence, scale * kernel, scale * bias)


def fit_evidence(head: NameHead, pooled: np.ndarray, labels: np.ndarray) -> None:
    """A linear classifier on a member's pooled map, which can then be run on each cell."""
    _assign(head.evidence, *_ridge(pooled, labels[:, None] == np.arange(head.classes), 1.0))


def components(head: NameHead, features: Features) -> np.ndarray:
    return head.principal(_joined(head, features)).numpy()


def _joined(head: NameHead, features: Features) -> np.ndarray:
    return head.joined({name: features[name].astype(np.float32) for name in head.members}).numpy()


def _prototypes(points: np.ndarray) -> np.ndarray:
    if not len(points):
        return np.zeros((PROTOTYPES, COMPONENTS))
    centres, _ = kmeans(_unit(points), min(PROTOTYPES, len(points)), iter=2, rng=0)
    return _unit(centres)[np.arange(PROTOTYPES) % len(centres)]


def _ridge(inputs: np.ndarray, targets: np.ndarray, penalty: float) -> list[np.ndarray]:
    """The kernel and the bias. `penalty` is relative to the inputs' mean variance."""
    from sklearn.linear_model import Ridge

    inputs = inputs.astype(np.float64)
    alpha = penalty * len(inputs) * inputs.var(0).mean() + 1e-9
    fitted = Ridge(alpha).fit(inputs, targets.astype(np.float64))
    return [fitted.coef_.T, fitted.intercept_]


def _by_column(vectors: np.ndarray) -> np.ndarray:
    """From [column, alternative, width] to the kernel that the head takes the best of."""
    return vectors.transpose(2, 1, 0).reshape(vectors.shape[2], -1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors.astype(np.float32)).numpy()


def _assign(layer: keras.layers.Dense, kernel: np.ndarray, bias: np.ndarray | float = 0) -> None:
    """In float16, as they are stored, so that the head is calibrated as it will be exported."""
    layer.set_weights([x.astype(np.float16) for x in (kernel, bias + np.zeros(layer.units))])
