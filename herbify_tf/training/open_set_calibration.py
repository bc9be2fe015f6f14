"""Chooses a name head's few free numbers: how its experts mix, and its thresholds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import compress

import numpy as np
import tensorflow as tf
from scipy.optimize import minimize
from scipy.special import logit, logsumexp

from herbify_tf.models import open_set
from herbify_tf.models.open_set import Mixture, OpenSetThresholds
from herbify_tf.runtime.columns import Columns
from herbify_tf.species.facts import Species, groups_of
from herbify_tf.training.thresholds import (
    LOWEST_BAR,
    Aims,
    choose_probability,
    passed_by,
    reach_of_other_plants,
)

UNLISTED = -1
ZERO_SHOT = Mixture(1.2, 5.0, 0.1, 0.1, 23.0, 0.1, -1.5, 0.0, 8.0, 0.0)
"""Near the shipped ensemble's. The search starts here, and stays where no photo has a say."""
_LEEWAY = Mixture(0.5, 8, 0.2, 0.2, 15, 0.2, 2, 2, 4, 0.5)
_NEAR_LEEWAY = Mixture(0, 0, 0, 0.2, 15, 0.2, 0, 0, 0, 0)
"""Validation photos are all near, and would open the gate to every stranger's photo."""
_PULL = 0.003
_GUESS_EXPONENTS = (1.0, 0.7, 0.5)
NOISE = 1.5
"""The factor by which another processor's rounding can move a photo's odds."""
_LOWEST_CAUTIONS = (0.01, 0.0005, 0.3, 0.15, 0.15, 0)
_LOWEST_CAUTIONS_UNTRIED = (0.01, 0.001, 0.6, 0.45, 0.3, 0.1)
"""Where no outside photos show how often lower ones would go off."""


AIMS = {
    "ensemble": Aims(0.02, unlisted=0.0075, wrong_if_near=0.05),
    "light": Aims(0.035),
    "large": Aims(0.02),
}


@dataclass(frozen=True)
class Sample:
    """A head's scores for some photos, and what each shows."""

    scores: Mapping[str, np.ndarray]
    truth: np.ndarray
    """A column of the head, or `UNLISTED`."""
    species: Sequence[Species]

    def __len__(self) -> int:
        return len(self.truth)

    def where(self, wanted: np.ndarray) -> Sample:
        scores = {name: x[wanted] for name, x in self.scores.items()}
        return Sample(scores, self.truth[wanted], list(compress(self.species, wanted)))

    def hiding_truth(self) -> Sample:
        """The scores if the head had neither name nor photos of each one's class."""
        scores = {name: x.copy() for name, x in self.scores.items()}
        rows = np.arange(len(self))
        scores["names"][rows, :, self.truth] = -1e3
        scores["nearness"][rows, self.truth] = scores["likeness"][rows, self.truth] = -1
        return Sample(scores, np.full(len(self), UNLISTED), self.species)


def calibrate(
    validation: Sample, outside: Sample | None, columns: Columns, aims: Aims, zero_shot: bool
) -> OpenSetThresholds:
    """`outside` are other people's photos. Without them, only `zero_shot` names are trusted."""
    plants = validation.where(validation.truth < len(columns.classes))
    hidden = plants.hiding_truth()
    usual = float(np.median(open_set.log_distance(plants.scores["nearness"])))
    start = replace(ZERO_SHOT, gate_middle=usual + math.log(2))
    if not outside:  # With few photos even the usual distance is long, and twice that is too far.
        start = replace(start, gate_middle=min(start.gate_middle, math.log(math.exp(usual) + 0.25)))
    if not zero_shot:
        start = replace(start, far_names=0.1, near_names=0.0)
    weighted = [(plants, 1.0), (hidden, 0.2)]
    weighted += [(validation.where(validation.truth == len(columns.classes)), 0.2)]
    if outside:
        listed = outside.truth != UNLISTED
        weighted += [(outside.where(listed), 2.0), (outside.where(~listed), 1.0)]
    mixture = fit_mixture(weighted, columns, start, _LEEWAY if outside else _NEAR_LEEWAY)

    if not outside:
        mixture = _wary_of_other_plants(mixture, plants, columns, aims)

    own = answers = _Answers(plants, mixture, columns)
    near = max(
        choose_probability(own.top, ~own.right, aims.wrong / 2),
        passed_by(_Answers(hidden, mixture, columns).top, aims.hidden),
    )
    far, lowest = max(near, 1 - 5 * aims.wrong), _LOWEST_CAUTIONS_UNTRIED
    if outside:
        answers, lowest = _Answers(outside, mixture, columns), _LOWEST_CAUTIONS
        far, near = _bars_for_outside(answers, near, aims)
    sure = answers.top > np.where(answers.near, near, far)
    cautions = list(map(max, _caution_bars(answers, own, sure, aims), lowest, strict=True))
    # Whatever the aims allow, no poisonous plant may pass for another without a caution.
    missed = ~answers.harmless & (answers.poison < NOISE * cautions[1])
    at_worst = NOISE * answers.top / (1 + (NOISE - 1) * answers.top)
    far = float(at_worst[missed & ~answers.near].max(initial=far))
    near = float(at_worst[missed].max(initial=near))
    group = _group_bar(answers, ~sure & ~answers.near, aims)
    thresholds = OpenSetThresholds(mixture, far, near, group, *cautions)
    exponent = _GUESS_EXPONENTS[-1] if zero_shot else 1.0
    if outside and listed.any():
        exponent = _guess_exponent([(plants, 1.0), (outside.where(listed), 2.0)], mixture, columns)
    return replace(thresholds, guess_exponent=exponent)


def _guess_exponent(
    weighted: Sequence[tuple[Sample, float]], mixture: Mixture, columns: Columns
) -> float:
    """The one with most first guesses right."""

    def top_1(sample: Sample, exponent: float) -> float:
        guesses = open_set.mixed(sample.scores, mixture, columns.tables, exponent)[0].numpy()
        return float(np.mean(guesses[:, : len(columns.classes)].argmax(1) == sample.truth))

    return max(_GUESS_EXPONENTS, key=lambda x: sum(top_1(one, x) * w for one, w in weighted))


def _wary_of_other_plants(
    mixture: Mixture, plants: Sample, columns: Columns, aims: Aims
) -> Mixture:
    """A class, or "no plant", then beats the decoys only at a likeness that few others reach."""
    count = len(columns.classes)
    names = mixture.near_names * plants.scores["names"][:, 0]
    decoys = logsumexp(names[:, count + 1 :] + mixture.near_names * mixture.decoy_shift, 1)
    rows = np.arange(len(plants))
    odds_by_name = np.median(names[rows, plants.truth] - decoys)
    usual = np.median(plants.scores["likeness"][:, :count].max(1))
    reach = reach_of_other_plants(int(columns.tables["has_photos"].sum()) - 1, aims) * usual
    bar = reach + (odds_by_name - logit(LOWEST_BAR)) / mixture.near_gain
    return replace(mixture, near_bar=max(mixture.near_bar, float(bar)))


def fit_mixture(
    weighted: Sequence[tuple[Sample, float]], columns: Columns, start: Mixture, leeway: Mixture
) -> Mixture:
    """Least log loss. Any decoy is a right answer for an unlisted plant."""
    count, origin = len(columns.classes), np.array(astuple(start))
    width, scale = count + 1 + len(columns.decoys), np.array(astuple(leeway))
    parts = [
        (
            {**x.scores, "names": x.scores["names"][:, :1]},
            np.where(
                x.truth[:, None] == UNLISTED,
                np.arange(width) > count,
                np.arange(width) == x.truth[:, None],
            ).astype(np.float32),
            weight,
        )
        for x, weight in weighted
        if x
    ]

    @tf.function(autograph=False)
    def loss_and_gradient(step: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        mixture = Mixture(*tf.unstack(tf.cast(origin + scale * step, tf.float32)))
        loss = tf.cast(_PULL * tf.reduce_sum(step**2), tf.float32)
        for scores, right, weight in parts:
            everything, _ = open_set.mixed(scores, mixture, columns.tables)
            # The floor keeps a wrongly labelled photo from flattening every answer.
            chance = tf.reduce_sum(everything * right, 1) + 1e-4
            loss -= weight * tf.reduce_mean(tf.math.log(chance))
        return tf.cast(loss, tf.float64), tf.gradients(loss, step)[0]

    def objective(step: np.ndarray) -> list[np.ndarray]:
        return [x.numpy() for x in loss_and_gradient(step)]

    best = minimize(objective, 0 * origin, jac=True, options={"maxiter": 60})
    return Mixture(*(origin + scale * best.x).tolist())


class _Answers:
    def __init__(self, sample: Sample, mixture: Mixture, columns: Columns) -> None:
        self.sample, self.columns, count = sample, columns, len(columns.classes)
        everything, near = open_set.mixed(sample.scores, mixture, columns.tables)
        self.everything, self.share = everything.numpy(), near.numpy()[:, 0]
        self.near = self.share > 0.5
        own = self.everything[:, :count]
        self.top, self.right = own.max(1), own.argmax(1) == sample.truth
        harmless = [species.toxicity != "poisonous" for species in sample.species]
        regional = open_set.in_regions(sample.scores, mixture, columns.tables).numpy()[:, :count]
        self.harmless = np.array(harmless)
        self.poison, self.regional_poison, self.presence = (
            (x * columns.poisonous).max(1) for x in (own, regional, sample.scores["presence"])
        )


def _bars_for_outside(answers: _Answers, near: float, aims: Aims) -> tuple[float, float]:
    """Far and near. The photos' expert is as sure of a look-alike leaf as of the real one."""
    listed, wrong = answers.sample.truth != UNLISTED, ~answers.right
    near = choose_probability(
        answers.top[answers.near], wrong[answers.near], aims.wrong_if_near, near
    )
    tops = answers.top * (~answers.near | (answers.top > near))
    far = choose_probability(tops[listed], wrong[listed], aims.wrong)
    far = max(far, passed_by(tops[~listed], aims.unlisted))
    return far, max(near, far)


def _group_bar(answers: _Answers, doubtful: np.ndarray, aims: Aims) -> float:
    """Of the doubtful photos that then get a genus or a family, few may be wrong in either."""
    groups = answers.columns.groups
    if not groups:
        return 1.0
    chances = (answers.everything @ answers.columns.tables["membership"].T)[doubtful]
    truths = [groups_of(x) for x in answers.sample.where(doubtful).species]
    bars = []
    for rank in ("genus", "family"):
        ranked = chances * [group.rank == rank for group in groups]
        known = np.array([any(group.rank == rank for group in x) for x in truths], bool)
        wrong = np.array(
            [groups[i] not in x for i, x in zip(ranked.argmax(1), truths, strict=True)], bool
        )
        bars.append(choose_probability(ranked.max(1)[known], wrong[known], aims.wrong_group, 0.85))
    return max(bars)


def _caution_bars(
    answers: _Answers, validation: _Answers, sure: np.ndarray, aims: Aims
) -> tuple[float, ...]:
    """The rarer kinds of caution get a part each of the needless ones, and guesses the rest."""

    def bar(scores: np.ndarray, among: _Answers, share: float) -> float:
        return passed_by(scores[among.harmless], share)

    if_identified = min(bar(answers.poison * sure, answers, 0.018), 0.02)
    regional = max(bar(x.regional_poison, x, 0.018) for x in (answers, validation))
    presence = max(bar(x.presence, x, 0.024) for x in (answers, validation))
    presence_if_near = bar(validation.presence, validation, 0.03)
    faint = answers.presence > presence_if_near
    somewhat_near = min(bar(answers.share * faint, answers, 0.04), OpenSetThresholds.somewhat_near)
    already = (
        (answers.poison * sure > if_identified)
        | (answers.regional_poison > regional)
        | (answers.presence > np.where(answers.share > somewhat_near, presence_if_near, presence))
    )
    guesses = bar(np.where(already, 1, answers.poison * ~sure), answers, aims.needless_cautions)
    return min(guesses, 0.3), if_identified, regional, presence, presence_if_near, somewhat_near
