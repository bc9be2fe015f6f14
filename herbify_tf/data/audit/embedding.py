"""What the shipped ensemble's frozen ViT makes of each photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import keras
import numpy as np
from sklearn.preprocessing import normalize

from herbify_tf.data.cache import Cache
from herbify_tf.data.dataset import Photo
from herbify_tf.models.familiarity import PER_CLASS, Familiarity
from herbify_tf.models.networks import SHIPPED, Networks, load
from herbify_tf.training.examples import Picture
from herbify_tf.training.features import member_features
from herbify_tf.training.learning import viewer_for
from herbify_tf.training.lessons import logits_of

KINDS_OF_PHOTO = 16
NEARLY_TOP = 0.5
BATCH = 1024


@dataclass(frozen=True)
class Seen:
    directions: np.ndarray
    """Unit rows, in which species differ more than kinds of photo do."""
    plant_free: np.ndarray


def look_at(photos: Sequence[Photo], cache: Cache) -> Seen:
    """`herbify train` then finds the views and the features in the cache."""
    networks = load(SHIPPED)
    assert isinstance(networks, Networks)
    viewer, pictures = viewer_for(networks, cache), [Picture.of(photo) for photo in photos]
    viewer.frame(pictures)
    features = member_features(networks.members["vit"], list(map(viewer.key, pictures)), cache)
    return Seen(
        _directions(features, networks.familiarity["ensemble"]),
        _plant_free(features, networks.heads["ensemble"]),
    )


def _directions(features: np.ndarray, familiarity: Familiarity) -> np.ndarray:
    # A species' prototypes differ as a leaf does from a whole plant, and a studio from a garden.
    prototypes = familiarity.prototypes.numpy().T.reshape(-1, PER_CLASS, features.shape[1])
    prototypes = prototypes[prototypes.any(2).all(1)]
    within = (prototypes - prototypes.mean(1, keepdims=True)).reshape(-1, features.shape[1])
    nuisance = np.linalg.svd(within, full_matrices=False)[2][:KINDS_OF_PHOTO]
    directions = np.empty(features.shape, np.float32)
    for start in range(0, len(features), BATCH):
        rows = familiarity.standard(features[start : start + BATCH]).numpy()
        directions[start : start + BATCH] = normalize(rows - (rows @ nuisance.T) @ nuisance)
    return directions


def _plant_free(features: np.ndarray, head: keras.Model) -> np.ndarray:
    """The head learnt to do without the CNN, whose average features stand in for it here."""
    absent = head.get_layer("standard_cnn").mean.numpy()
    cnn = np.broadcast_to(absent, (len(features), len(absent)))
    logits = logits_of(head, {"vit": features, "cnn": cnn})
    return logits[:, -1] > logits[:, :-1].max(1) - NEARLY_TOP
