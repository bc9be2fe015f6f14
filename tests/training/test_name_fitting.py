import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herbify_tf.models.name_head import NameHead
from herbify_tf.training import name_fitting

LABELS = np.arange(90) % 3
SEEDS = st.integers(0, 2**32 - 1)


def members(seed):
    """Each of two members sees every class as a cloud around a point of its own."""
    rng = np.random.default_rng(seed)
    return {
        name: np.float32(3 * rng.normal(size=(3, 8))[LABELS] + rng.normal(size=(90, 8)))
        for name in ("vit", "cnn")
    }


def fitted(features, tuned=()):
    head = NameHead(dict.fromkeys(features, 8), 8, (3, 3, 1), None, 0)
    name_fitting.fit_prototypes(head, features, LABELS, tuned)
    return head


@settings(max_examples=5)
@given(SEEDS)
def test_a_tuned_member_moves_a_photo_half_as_far(seed):
    features = members(seed)
    heads = fitted(features), fitted(features, ["cnn"])

    def moves(name):
        changed = features | {name: features[name][::-1]}
        return [
            np.linalg.norm(
                name_fitting.components(x, changed) - name_fitting.components(x, features)
            )
            for x in heads
        ]

    np.testing.assert_allclose([np.divide(*moves(x)) for x in features], [1, 2], rtol=0.01)


@settings(max_examples=5)
@given(SEEDS)
def test_the_mapping_keeps_how_photos_differ_and_half_of_what_they_share(seed):
    features, shared = members(seed), np.full(8, 2.0)
    head, own = fitted(features), np.eye(8)[LABELS] - np.eye(8)[:3].mean(0)
    name_fitting.fit_text_mapping(head, features, shared + own)
    mapped = head.to_text(name_fitting.components(head, features)).numpy()
    np.testing.assert_allclose(mapped.mean(0), shared / 2, atol=0.01)
    assert (mapped.argmax(1) == LABELS).all()


@settings(max_examples=5)
@given(SEEDS)
def test_presence_is_one_on_average_for_a_class_in_the_photo_and_zero_for_one_never_seen(seed):
    features, present = members(seed), np.eye(3)[LABELS] * [1, 1, 0]
    name_fitting.fit_presence(head := fitted(features), features, present)
    scores = head.presence(name_fitting.components(head, features)).numpy()
    assert scores[present > 0].mean() == pytest.approx(1, abs=0.01)
    assert not scores[:, 2].any()
