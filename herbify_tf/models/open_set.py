"""From a name head's scores to probabilities among all plants, a verdict, cautions and groups.

Two experts answer. One goes by the names, with a small correction from the photos, and is right
on strangers' photos. The other goes by the training photos, and is right on photos like them.
How near a photo is to those decides how they are mixed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from herbify_tf.models.tables import Tables, project
from herbify_tf.models.verdict import flag, one_hot_verdict

Tensors = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Mixture:
    """Each expert has `names` times the name's score, and `gain` times the likeness past `bar`."""

    far_names: float
    far_gain: float
    far_bar: float
    near_names: float
    near_gain: float
    near_bar: float
    decoy_shift: float
    no_plant_shift: float
    gate_slope: float
    gate_middle: float
    """The log distance from the training photos at which both experts weigh the same."""


@dataclass(frozen=True)
class OpenSetThresholds:
    mixture: Mixture
    identified: float
    """This and the next five are probabilities among the classes, "no plant" and the decoys."""
    identified_if_near: float
    group: float
    caution: float
    caution_if_identified: float
    """Lower, since a name is more readily acted on than a guess."""
    caution_in_region: float
    presence: float
    presence_if_near: float
    """Lower, since the detector is quieter on the kind of photo that it was fitted to."""
    somewhat_near: float = 0.1
    """The share of the photos' expert from which that lower bar holds."""
    guess_exponent: float = 1.0
    """Of that share, in ranking an uncertain photo's guesses. Below 1, the photos count for more.

    They cannot tell an unlisted look-alike, which holds them back in a verdict but not here.
    """

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> OpenSetThresholds:
        return cls(**{**values, "mixture": Mixture(**values["mixture"])})


def mixed(
    scores: Mapping[str, tf.Tensor], mixture: Mixture, tables: Tables, exponent: float = 1.0
) -> tuple[tf.Tensor, tf.Tensor]:
    """The probability of every column, and the share of the expert that goes by the photos."""
    names = tf.gather(scores["names"], 0, axis=1) + _shifts(mixture, tables)
    likeness = tf.gather(scores["likeness"], tables["photo_column"], axis=1)

    def expert(weight: float, gain: float, bar: float) -> tf.Tensor:
        by_photos = gain * (likeness - bar) * tables["has_photos"]
        return tf.nn.softmax(weight * names + by_photos + tables["hidden"])

    near = tf.sigmoid(mixture.gate_slope * (mixture.gate_middle - log_distance(scores["nearness"])))
    near = near if exponent == 1 else near**exponent
    if_far = expert(mixture.far_names, mixture.far_gain, mixture.far_bar)
    if_near = expert(mixture.near_names, mixture.near_gain, mixture.near_bar)
    return near * if_near + (1 - near) * if_far, near


def log_distance(nearness: tf.Tensor) -> tf.Tensor:
    return tf.math.log(1.02 - tf.reduce_max(nearness, 1, keepdims=True))


def in_regions(scores: Mapping[str, tf.Tensor], mixture: Mixture, tables: Tables) -> tf.Tensor:
    """Each column's highest probability by name alone, in the photo or any region of it."""
    names = tf.add(scores["names"], _shifts(mixture, tables))
    return tf.reduce_max(tf.nn.softmax(mixture.far_names * names + tables["hidden"]), 1)


def _shifts(mixture: Mixture, tables: Tables) -> tf.Tensor:
    return mixture.no_plant_shift * tables["is_no_plant"] + mixture.decoy_shift * tables["is_decoy"]


def judge(
    scores: Mapping[str, tf.Tensor], thresholds: OpenSetThresholds, tables: Tables
) -> Tensors:
    """The model's outputs, with the probability of `everything`, and `near`.

    That is 1 if the answer rests mainly on the training photos.
    """
    everything, near = mixed(scores, thresholds.mixture, tables)
    own = tf.gather(everything, tables["listed"], axis=1)
    alike = flag(near > thresholds.somewhat_near)
    presence_bar = alike * thresholds.presence_if_near + (1 - alike) * thresholds.presence
    near = flag(near[:, 0] > 0.5)
    bar = near * thresholds.identified_if_near + (1 - near) * thresholds.identified
    bars = tf.maximum(bar[:, None], tables["bars"])
    identified = flag(tf.reduce_max(own - bars, 1) > 0)
    no_plant = (1 - identified) * flag(tf.reduce_sum(everything * tables["is_no_plant"], 1) > 0.5)
    bar = identified * thresholds.caution_if_identified + (1 - identified) * thresholds.caution
    whole, regional, presence = (
        tf.gather(x, tables["warned"], axis=1)
        for x in (everything, in_regions(scores, thresholds.mixture, tables), scores["presence"])
    )
    plausible = (
        flag(whole >= bar[:, None])
        + flag(regional > thresholds.caution_in_region)
        + flag(presence > presence_bar)
    )
    bar = tf.maximum(near * thresholds.identified_if_near, thresholds.group)
    guesses, _ = mixed(scores, thresholds.mixture, tables, thresholds.guess_exponent)
    guesses = tf.gather(guesses, tables["listed"], axis=1)
    shown = identified[:, None] * own + (1 - identified[:, None]) * guesses + 1e-20
    return {
        "probabilities": shown / tf.reduce_sum(shown, 1, keepdims=True),
        "verdict": one_hot_verdict(identified, no_plant),
        "caution": tf.minimum(plausible, 1) * tables["poisonous"] * (1 - no_plant[:, None]),
        "group": flag(project(everything, tables, "membership") > bar[:, None]),
        "everything": everything,
        "near": near[:, None],
    }
