"""Gathers the text vectors and the photos' features that a variant's name head is fitted to."""

from collections.abc import Sequence
from dataclasses import replace

import keras
import numpy as np
from PIL import Image

from herbify_tf.data.cache import Cache, digest
from herbify_tf.imaging.decoding import decode
from herbify_tf.input_pipeline.crop_cache import CropCache
from herbify_tf.input_pipeline.examples import Examples
from herbify_tf.input_pipeline.feature_cache import picture_features
from herbify_tf.input_pipeline.pictures import NO_PLANT, Picture
from herbify_tf.models.members import build_member, pooled_map
from herbify_tf.models.networks import Networks
from herbify_tf.runtime.columns import Columns
from herbify_tf.species import prompts
from herbify_tf.training import name_fitting
from herbify_tf.training.name_fitting import Features, Names
from herbify_tf.training.text_features import text_features

MOST_FOR_LARGE = 4000
"""Pictures, past which the slow variant learns from every second one."""
MOST_PAIRS, PAIRS_PER_POISON = 600, 100
PAIR_SIDE = 448


def fit_name_head(networks: Networks, variant: str, examples: Examples, seed: int) -> None:
    head, columns, recipe = networks.heads[variant], networks.columns(variant), networks.recipe
    text_model, crops = networks.text_model(variant), examples.crops
    name_fitting.set_names(head, names_of(columns, text_model, crops.cache, recipe.weights))

    pictures = examples.pictures_of(training=True)
    if variant == "large" and len(pictures) > MOST_FOR_LARGE:
        firsts = {x.label: x for x in reversed(pictures)}.values()
        pictures = list(dict.fromkeys([*pictures[::2], *firsts]))
    labels = np.array([picture.label for picture in pictures])
    pairs = _pairs(pictures, columns.poisonous, seed)
    # In one pass, since each member must be converted for it.
    every = variant_features(networks, variant, crops, [*pictures, *(pair(*x) for x in pairs)])
    features = {name: rows[: len(pictures)] for name, rows in every.items()}
    tuned = [name for name in head.members if networks.members[name].trainable_weights]
    name_fitting.fit_prototypes(head, features, labels, tuned)
    if mapped := networks.mapped(variant):
        pooled = pooled_map(networks.members[mapped], features[mapped])
        name_fitting.fit_evidence(head, pooled, labels)
    if not head.aligned:
        taught = picture_features(_teacher(networks, text_model), pictures, crops)
        name_fitting.fit_text_mapping(head, features, taught)
    shown = np.array([*zip(labels, labels, strict=True), *((a.label, b.label) for a, b in pairs)])
    present = (shown[..., None] == np.arange(head.classes)).any(1)
    name_fitting.fit_presence(head, every, present * columns.poisonous)


def _teacher(networks: Networks, text_model: str) -> keras.Model:
    """The untuned SigLIP: the ensemble's own if it has one, whose features are then cached."""
    recipe = networks.recipe
    spec = replace(recipe.members["vit"], tuned=0)
    if spec.backbone != text_model:
        spec = replace(spec, backbone=text_model, size=224, pooling=0)
    if spec == recipe.members["vit"]:
        return networks.members["vit"]
    return build_member("teacher", spec, recipe.weights)


def variant_features(
    networks: Networks, variant: str, crops: CropCache, pictures: Sequence[Picture]
) -> Features:
    members, size = networks.variants[variant], networks.crop_size(variant)
    return {x: picture_features(networks.members[x], pictures, crops, size) for x in members}


def names_of(columns: Columns, text_model: str, cache: Cache, weights: str = "") -> Names:
    known = {species.label: species for species in prompts.decoys(())}
    plants = (
        [prompts.class_prompts(species) for species in columns.classes],
        [prompts.NO_PLANT],
        [prompts.decoy_prompts(known.get(x.label, x)) for x in columns.decoys],
    )
    groups = [group for kind in plants for plant in kind for group in plant]
    vectors = iter(text_features(text_model, groups, cache, weights))
    return Names(*(np.array([[next(vectors) for _ in x] for x in kind]) for kind in plants))


def photo_accuracy(networks: Networks, examples: Examples) -> float:
    """Of the ensemble's prototypes, on the validation photos."""
    held = [x for x in examples.pictures_of(training=False) if x.label != NO_PLANT]
    features = variant_features(networks, "ensemble", examples.crops, held)
    scores = networks.heads["ensemble"]({k: x.astype(np.float32) for k, x in features.items()})
    return float(np.mean(np.argmax(scores["likeness"][:, :-1], 1) == [x.label for x in held]))


def _pairs(
    pictures: Sequence[Picture], poisonous: np.ndarray, seed: int
) -> list[tuple[Picture, Picture]]:
    """Most have a poisonous plant first, so that the head learns to notice one beside another."""
    by_label: dict[int, list[Picture]] = {}
    for picture in pictures:
        by_label.setdefault(picture.label, []).append(picture)
    labels = sorted(by_label.keys() - {NO_PLANT})
    poisons = [label for label in labels if poisonous[label]]
    rng = np.random.default_rng(seed)
    shown = [
        (int(rng.choice(poisons if number % 3 else labels)), int(rng.choice(labels)))
        for number in range(min(MOST_PAIRS, PAIRS_PER_POISON * len(poisons), len(pictures)))
    ]

    def one(label: int) -> Picture:
        return by_label[label][rng.integers(len(by_label[label]))]

    return [(one(first), one(second)) for first, second in shown]


def pair(first: Picture, second: Picture) -> Picture:
    """Both in one picture, side by side or one above the other."""
    name = digest([first.name, second.name])

    def read() -> Image.Image:
        rng = np.random.default_rng(int(name, 16))
        across, share = rng.random() < 0.5, rng.uniform(0.35, 0.65)
        parts = []
        for picture, extent in ((first, share), (second, 1 - share)):
            length = round(PAIR_SIDE * extent)
            size = (length, PAIR_SIDE) if across else (PAIR_SIDE, length)
            parts.append(np.asarray(decode(picture.read(), PAIR_SIDE).resize(size)))
        return Image.fromarray(np.concatenate(parts[:: rng.choice([1, -1])], int(across)))

    return Picture(name, read)
