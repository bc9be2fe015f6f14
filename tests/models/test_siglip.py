import keras_hub
import numpy as np
import pytest
import tensorflow as tf
from drawing import drawn_leaf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from herbify_tf.models import siglip
from herbify_tf.models.token_merging import merge_tokens

WIDTH, HEADS = 128, 2


@pytest.fixture(scope="module")
def towers():
    """keras-hub's image tower at random, and its weights under Google's names."""
    theirs = keras_hub.models.SigLIPVisionEncoder(16, WIDTH, 2, HEADS, 96, image_shape=(64, 64, 3))
    rng = np.random.default_rng(0)
    for weight in theirs.trainable_weights:
        spread = 0.3 if len(weight.shape) == 1 else 0.06
        weight.assign(rng.normal("gamma" in weight.path, spread, weight.shape))
    embedding, *blocks, norm, head = (layer for layer in theirs.layers if layer.weights)
    weights = {"embeddings.position_embedding.weight": embedding.position_embedding.embeddings}

    def name(prefix, layer):
        kernel, bias = layer.get_weights()
        weights[f"{prefix}.bias"] = bias.ravel()
        kernel = kernel.reshape(WIDTH, WIDTH) if kernel.ndim == 3 else kernel
        weights[f"{prefix}.weight"] = kernel.transpose(3, 2, 0, 1) if kernel.ndim == 4 else kernel.T

    def projections(attention):
        return [getattr(attention, f"{x}_dense") for x in ("query", "key", "value", "output")]

    name("embeddings.patch_embedding", embedding.patch_embedding)
    name("post_layernorm", norm)
    for number, block in enumerate(blocks):
        prefix = f"encoder.layers.{number}"
        for part, layer in zip(["q", "k", "v", "out"], projections(block.self_attn), strict=True):
            name(f"{prefix}.self_attn.{part}_proj", layer)
        for part in ("layer_norm1", "layer_norm2"):
            name(f"{prefix}.{part}", getattr(block, part))
    for prefix, layer in [
        ("head", head),
        *((f"encoder.layers.{n}", x) for n, x in enumerate(blocks)),
    ]:
        name(f"{prefix}.mlp.fc1", layer.mlp.fc1)
        name(f"{prefix}.mlp.fc2", layer.mlp.fc2)
    *inward, outward = projections(head.attention)
    name("head.attention.out_proj", outward)
    name("head.layernorm", head.layer_norm)
    weights["head.probe"] = head.probe
    weights["head.attention.in_proj_weight"] = np.hstack(
        [x.kernel.numpy().reshape(WIDTH, -1) for x in inward]
    ).T
    weights["head.attention.in_proj_bias"] = np.hstack([np.ravel(x.bias) for x in inward])
    return theirs, siglip.stages({f"vision_model.{k}": np.array(x) for k, x in weights.items()}, 64)


def test_the_image_tower_gives_keras_hubs_embedding(towers):
    theirs, ours = towers
    pixels = np.float32([drawn_leaf(kind, 0, (64, 64)) for kind in range(2)]) / 127.5 - 1
    expected = tf.math.l2_normalize(theirs({"images": pixels}), 1)
    np.testing.assert_allclose(siglip.image_embeddings(ours, pixels, 0)[:, 0], expected, atol=2e-3)


def merged(tokens, keep, rng):
    count = len(tokens)
    attention = softmax(rng.normal(size=(1, HEADS, count, count)), 3)
    areas = np.c_[np.ones(count), rng.random(count)][None]
    return areas[0], *(
        x[0].numpy() for x in merge_tokens(tokens[None], areas, tokens[None], attention, keep)
    )


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(1, 12), st.integers(1, 12))
def test_merging_loses_no_area_and_stays_finite_even_for_equal_tokens(seed, distinct, keep):
    rng = np.random.default_rng(seed)
    tokens = rng.normal(size=(distinct, 8))[rng.integers(distinct, size=12)]
    areas, fewer, joined = merged(tokens, keep, rng)
    assert fewer.shape == (keep, 8) and np.isfinite(fewer).all() and joined[:, 0].min() > 0
    np.testing.assert_allclose(joined.sum(0), areas.sum(0), rtol=1e-4)


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(1, 12), st.integers(1, 12))
def test_merged_tokens_are_as_long_as_their_members(seed, distinct, keep):
    rng = np.random.default_rng(seed)
    tokens = rng.random((distinct, 8))[rng.integers(distinct, size=12)] ** 3
    tokens /= np.linalg.norm(tokens, axis=1, keepdims=True)
    _, fewer, _ = merged(tokens, keep, rng)
    np.testing.assert_allclose(np.linalg.norm(fewer, axis=1), 1, atol=1e-3)


def test_copies_merge_before_anything_that_differs():
    _, fewer, joined = merged(np.eye(3)[[0, 1, 1, 1, 2, 2]], 3, np.random.default_rng(0))
    order = fewer.argmax(1).argsort()
    np.testing.assert_allclose(fewer[order], np.eye(3), atol=1e-5)
    np.testing.assert_allclose(joined[order, 0], [1, 3, 2], atol=1e-5)
