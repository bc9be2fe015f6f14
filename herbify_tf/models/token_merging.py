"""Shortens a ViT's sequence by merging the tokens that matter least into those most like them."""

import math

import tensorflow as tf

from herbify_tf.models.cropping import gather_rows


def merging_schedule(count: int, middle: int, depth: int) -> dict[int, int]:
    """The tokens that two blocks leave, `middle` of them half way. Earlier merging costs more."""
    if not 0 < middle < count:
        return {}
    return {depth // 2 - 1: middle, depth * 2 // 3 - 1: math.ceil(middle * 4 / 7)}


def merge_tokens(
    tokens: tf.Tensor, areas: tf.Tensor, keys: tf.Tensor, attention: tf.Tensor, keep: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """`keep` tokens and their areas: the patches that each stands for, in all and by region.

    A token stays if it is much attended to and unlike every token that is attended to more.
    A mean of unlike tokens is short, so it is stretched by as much as their directions cancel.
    """
    tokens, areas, keys, attention = (
        tf.cast(x, tf.float32) for x in (tokens, areas, keys, attention)
    )
    sizes = tf.transpose(areas[..., :1], (0, 2, 1))
    importance = sizes @ tf.reduce_mean(attention, 1)
    keys = unit(keys)
    similarity = tf.matmul(keys, keys, transpose_b=True)
    outranked = _positive(importance - tf.transpose(importance, (0, 2, 1)))
    novelty = 2 - tf.reduce_max(outranked * (similarity + 1), 2)
    merit = novelty * novelty * importance[:, 0]
    nearness = gather_rows(similarity, tf.math.top_k(merit, keep).indices)
    # Equal tokens, as on a blank wall, share their members out between them.
    shares = 1 - _positive(tf.reduce_max(nearness, 1, keepdims=True) - nearness - 1e-5)
    shares /= tf.reduce_sum(shares, 1, keepdims=True)
    weights = shares * tf.sqrt(sizes * importance + 1e-12)
    squared_length = tf.reduce_sum((weights @ tf.nn.relu(similarity)) * weights, 2, keepdims=True)
    return (weights * tf.math.rsqrt(squared_length + 1e-12)) @ tokens, shares @ areas


def unit(vectors: tf.Tensor) -> tf.Tensor:
    return vectors * tf.math.rsqrt(tf.reduce_sum(vectors * vectors, -1, keepdims=True) + 1e-12)


def _positive(values: tf.Tensor) -> tf.Tensor:
    """1 or 0. XNNPACK has no comparisons, and leaving it costs more than this arithmetic."""
    return tf.minimum(tf.nn.relu(values * 1e9), 1.0)
