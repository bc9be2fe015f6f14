"""A direction for each photo, in which species differ more than kinds of photo do."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from herbify_tf.data.cache import Cache
from herbify_tf.data.dataset import Photo
from herbify_tf.models.familiarity import PER_CLASS
from herbify_tf.models.networks import SHIPPED, Networks, load
from herbify_tf.training.examples import Picture
from herbify_tf.training.features import member_features
from herbify_tf.training.learning import viewer_for

KINDS_OF_PHOTO = 16


def directions(photos: Sequence[Photo], cache: Cache) -> np.ndarray:
    """Unit rows, from the frozen ViT's features, which `herbify train` then finds in the cache."""
    networks = load(SHIPPED)
    assert isinstance(networks, Networks)
    viewer, pictures = viewer_for(networks, cache), [Picture.of(photo) for photo in photos]
    viewer.frame(pictures)
    features = member_features(networks.members["vit"], list(map(viewer.key, pictures)), cache)
    familiarity = networks.familiarity["ensemble"]
    # A species' prototypes differ as a leaf does from a whole plant, and a studio from a garden.
    prototypes = familiarity.prototypes.numpy().T.reshape(-1, PER_CLASS, features.shape[1])
    prototypes = prototypes[prototypes.any(2).all(1)]
    within = (prototypes - prototypes.mean(1, keepdims=True)).reshape(-1, features.shape[1])
    nuisance = np.linalg.svd(within, full_matrices=False)[2][:KINDS_OF_PHOTO]
    rows = familiarity.standard(features).numpy()
    rows -= (rows @ nuisance.T) @ nuisance
    return normalize(rows)
