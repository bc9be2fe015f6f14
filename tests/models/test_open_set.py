from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herbify_tf.models.open_set import Mixture, OpenSetThresholds, judge
from herbify_tf.runtime.columns import Columns
from herbify_tf.runtime.manifest import STATUSES
from herbify_tf.species.facts import Species
from herbify_tf.training.open_set_calibration import UNLISTED, Aims, Sample, calibrate


def plant(name, family, **facts):
    return Species(name, name, family=family, **facts)


COLUMNS = Columns(
    [
        plant("Citrus limon", "Rutaceae"),
        plant("Nerium oleander", "Apocynaceae", toxicity="poisonous"),
        plant("Citrus medica", "Rutaceae", learnt_from="name"),
    ],
    [plant("Citrus hystrix", "Rutaceae"), plant("Aegle marmelos", "Rutaceae")],
)
LEMON, OLEANDER, CITRON, NO_PLANT, KAFFIR_LIME, BAEL = 20 * np.eye(6)
MIXTURE = Mixture(1, 0, 0, 0, 30, 0.2, 0, 0, 10, -1.5)
THRESHOLDS = OpenSetThresholds(MIXTURE, 0.9, 0.9, 0.9, 0.1, 0.001, 0.5, 0.3, 0.2)


def answer(*names, near=0.3, likeness=(0, 0, 0, 0), presence=(0, 0, 0), bars=THRESHOLDS):
    given = {"names": names, "nearness": [near] * 4, "likeness": likeness, "presence": presence}
    outputs = judge({name: np.float32([x]) for name, x in given.items()}, bars, COLUMNS.tables)
    return {name: x.numpy()[0] for name, x in outputs.items()}


def status(outputs):
    return STATUSES[np.argmax(outputs["verdict"])]


@pytest.mark.parametrize(
    ("names", "expected", "groups"),
    [
        (CITRON, "identified", ["Citrus", "Rutaceae"]),
        (KAFFIR_LIME + CITRON / 2, "uncertain", ["Citrus", "Rutaceae"]),
        (LEMON + CITRON, "uncertain", ["Citrus", "Rutaceae"]),
        (LEMON + BAEL, "uncertain", ["Rutaceae"]),
        (LEMON + OLEANDER, "uncertain", []),
        (NO_PLANT, "no_plant", []),
    ],
)
def test_decoys_compete_for_the_verdict_and_count_towards_their_groups(names, expected, groups):
    outputs = answer(names)
    assert status(outputs) == expected
    assert [x.name for x, on in zip(COLUMNS.groups, outputs["group"], strict=True) if on] == groups


def test_the_photos_overrule_the_names_only_near_the_training_photos():
    firsts = [answer(CITRON, near=x, likeness=(0.7, 0, 0, 0)) for x in (0.3, 0.95)]
    assert [x["probabilities"].argmax() for x in firsts] == [2, 0]


LEANING = replace(THRESHOLDS, guess_exponent=0.5)


def test_the_photos_can_lead_the_guesses_where_they_are_too_far_for_a_verdict():
    photo = {"near": 0.78, "likeness": (0.7, 0, 0, 0)}
    plain, leaning = (answer(CITRON, **photo, bars=x) for x in (THRESHOLDS, LEANING))
    assert [x["probabilities"].argmax() for x in (plain, leaning)] == [2, 0]
    assert status(leaning) == "uncertain"


@given(st.integers(0, 9999), st.floats(0, 1))
def test_leaning_on_the_photos_changes_no_verdict_caution_or_identified_name(seed, near):
    rng = np.random.default_rng(seed)
    names, photo = rng.normal(0, 6, 6), {"near": near, "likeness": rng.random(4)}
    plain, leaning = (answer(names, **photo, bars=x) for x in (THRESHOLDS, LEANING))
    same = ["verdict", "caution", "group", *["probabilities"] * (status(plain) == "identified")]
    for name in same:
        np.testing.assert_array_equal(leaning[name], plain[name])


def test_a_poisonous_plant_beside_the_named_one_raises_its_caution():
    assert not answer(LEMON, LEMON)["caution"].any()
    for outputs in (answer(LEMON, OLEANDER), answer(LEMON, presence=(0.9, 0.4, 0))):
        assert (status(outputs), outputs["caution"].tolist()) == ("identified", [0, 1, 0])


def test_a_fainter_second_plant_counts_in_a_photo_like_the_training_ones():
    faint = {"likeness": (0.7, 0, 0, 0), "presence": (0.9, 0.25, 0)}
    assert [answer(LEMON, near=x, **faint)["caution"][1] for x in (0.3, 0.8)] == [0, 1]


def test_a_class_with_a_bar_of_its_own_needs_more_to_be_identified():
    given = {"names": [LEMON + 0.85 * CITRON], "nearness": [0.3] * 4, "likeness": [0] * 4}
    scores = {name: np.float32([x]) for name, x in (given | {"presence": [0] * 3}).items()}
    for bars, expected in (([0, 0.97, 0.97], "identified"), ([0.97, 0, 0], "uncertain")):
        assert (
            status(judge(scores, THRESHOLDS, COLUMNS.tables | {"bars": np.float32(bars)}))
            == expected
        )


def test_a_name_is_cautioned_on_less_than_a_guess_is():
    assert answer(LEMON + 0.75 * OLEANDER)["caution"][1] == 1
    assert answer(LEMON + CITRON + 0.75 * OLEANDER)["caution"][1] == 0


@given(st.lists(st.floats(-60, 60), min_size=6, max_size=6), st.floats(-1, 1))
def test_there_is_one_verdict_and_a_named_poison_always_has_its_caution(names, near):
    outputs = answer(names, near=near)
    assert sorted(outputs["verdict"]) == [0, 0, 1]
    assert outputs["probabilities"].sum() == pytest.approx(1, abs=1e-5)
    if status(outputs) == "identified":
        assert outputs["probabilities"].max() > 0.9
        assert outputs["caution"][1] or outputs["probabilities"][1] < 0.002


def sample(rng, count, near):
    """Noisy names for every photo, and a good likeness for those near the training photos."""
    shown = rng.choice([0, 1] if near else [0, 1, 2, 4, 5], count)
    hot = np.eye(6)[shown]
    scores = {
        "names": (rng.normal(0, 2, (count, 6)) + (2 if near else 7) * hot)[:, None],
        "nearness": rng.normal(0.3, 0.05, (count, 4)) + 0.55 * near * hot[:, :4],
        "likeness": rng.normal(0, 0.08, (count, 4)) + 0.6 * near * hot[:, :4],
        "presence": np.zeros((count, 3)),
    }
    species = [(*COLUMNS.classes, None, *COLUMNS.decoys)[x] for x in shown]
    truth = np.where(shown < 3, shown, UNLISTED)
    return Sample({name: np.float32(x) for name, x in scores.items()}, truth, species)


def test_calibration_meets_its_aims_on_new_photos_of_both_kinds():
    rng, aims = np.random.default_rng(0), Aims(wrong=0.02, unlisted=0.02)
    thresholds = calibrate(sample(rng, 300, True), sample(rng, 1500, False), COLUMNS, aims, True)
    for near, least_identified in ((True, 0.9), (False, 0.5)):
        new = sample(rng, 2000, near)
        outputs, listed = judge(new.scores, thresholds, COLUMNS.tables), new.truth != UNLISTED
        named = outputs["verdict"].numpy()[:, 0] > 0
        right = outputs["probabilities"].numpy().argmax(1) == new.truth
        assert named[listed].mean() > least_identified and right[named & listed].mean() > 0.965
        assert named[~listed].sum() <= 0.035 * np.sum(~listed)
        assert outputs["caution"].numpy()[listed & (new.truth != 1)].any(1).mean() < 0.15
