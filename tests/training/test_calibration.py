import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from herbify_tf.models.verdict import sureness
from herbify_tf.training.calibration import (
    Aims,
    Rehearsal,
    calibrate,
    choose_caution,
    choose_probability,
    fit_temperature,
    safe_share,
)


def test_temperature_recovers_how_overconfident_the_logits_are():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 6))
    labels = np.array([rng.choice(6, p=row) for row in softmax(logits, 1)])
    assert fit_temperature(2.5 * logits, labels) == pytest.approx(2.5, rel=0.05)


@given(st.lists(st.booleans(), min_size=1, max_size=200), st.floats(0, 0.2))
def test_the_bar_passes_no_more_mistakes_than_allowed(wrong, most_wrong):
    wrong, tops = np.array(wrong), np.random.default_rng(0).random(len(wrong))
    bar = choose_probability(tops, wrong, most_wrong)
    assert bar >= 0.5 and wrong[tops > bar].sum() <= most_wrong * np.sum(tops > bar)


def test_the_bar_stops_at_the_surest_mistake_when_none_is_allowed():
    tops, wrong = np.array([0.99, 0.9, 0.8, 0.7]), np.array([False, False, True, False])
    assert choose_probability(tops, wrong, 0) == 0.8


def test_share_is_that_of_taught_photos_surer_than_nearly_all_untaught_ones():
    def logits(tops):
        return np.float32([[top, 0, 0] for top in tops])

    rehearsal = Rehearsal(logits(np.linspace(0, 8, 101)), logits(np.linspace(0, 2, 101)))
    assert safe_share([rehearsal], 0.05) == pytest.approx(1 - 1.9 / 8, abs=0.02)


def test_few_harmless_photos_get_a_caution():
    poison = np.linspace(0, 0.04, 100)
    bar = choose_caution(np.c_[1 - poison, poison], np.zeros(100, int), np.array([False, True]))
    assert 0 < np.mean(poison >= bar) <= 0.15


@pytest.mark.parametrize("twins", [0, 1])
def test_twin_species_or_no_rehearsal_still_leave_most_right_answers_identified(twins):
    logits = np.float32([[top, 0, 0] for top in np.linspace(3, 6, 100)])
    rehearsals = [Rehearsal(logits, logits)] * twins
    aims = Aims(wrong=0.01, untaught=0.05, least_share=0.8)
    labels, harmless = np.zeros(100, int), np.zeros(2, bool)
    bar = calibrate(logits, np.ones(100), labels, logits, harmless, rehearsals, aims).sureness
    assert np.sum(sureness(logits).numpy() > bar) == 80
