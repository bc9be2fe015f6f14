"""SigLIP 2's image and text towers, from Google's weights."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from herbify_tf.models.token_merging import merge_tokens, merging_schedule, unit
from herbify_tf.models.transformer import (
    HEAD_WIDTH,
    Affine,
    PatchEmbedding,
    Weights,
    attend,
    standardise,
)

TEXT_LENGTH = 64
WINDOWS = 4
"""Along each side of the picture."""


class _Norm:
    """A layer norm that leaves its shift to the dense layers after it.

    Its gain stays here: it tames a few huge channels, which would otherwise use up int8's range.
    """

    def __init__(self, weights: Weights, name: str) -> None:
        self.gain, self._shift = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def then(self, affine: Affine) -> Affine:
        return affine.after(np.ones_like(self.gain), self._shift)

    def __call__(self, tokens: tf.Tensor) -> tf.Tensor:
        return standardise(tokens, self.gain)


class Mlp(keras.layers.Layer):
    def __init__(self, weights: Weights, name: str, norm: str) -> None:
        super().__init__()
        self.norm = _Norm(weights, f"{name}.{norm}")
        self.expand = self.norm.then(Affine.read(weights, f"{name}.mlp.fc1")).layer()
        self.reduce = Affine.read(weights, f"{name}.mlp.fc2").layer()
        self.built = True

    def call(self, tokens: tf.Tensor) -> tf.Tensor:
        return tokens + self.reduce(tf.nn.gelu(self.expand(self.norm(tokens)), approximate=True))


class Block(keras.layers.Layer):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.norm = _Norm(weights, f"{name}.layer_norm1")
        query, key, value, mix = (
            Affine.read(weights, f"{name}.self_attn.{part}_proj") for part in ("q", "k", "v", "out")
        )
        self.query = self.norm.then(query).times(HEAD_WIDTH**-0.5).layer()
        self.key, self.value = self.norm.then(key).layer(), self.norm.then(value).layer()
        self.mix, self.mlp = mix.layer(), Mlp(weights, name, "layer_norm2")
        self.built = True

    def call(
        self, tokens: tf.Tensor, areas: tf.Tensor | None = None, keep: int | None = None
    ) -> tf.Tensor | tuple[tf.Tensor, tf.Tensor]:
        """With `areas`, which it also returns, a token counts as often as it has patches.

        With `keep`, only that many come out.
        """
        normal = self.norm(tokens)
        sizes = None if areas is None else tf.math.log(areas[:, None, None, :, 0])
        attended, attention = attend(
            self.query(normal), self.key(normal), self.value(normal), sizes
        )
        tokens += self.mix(attended)
        if keep:
            tokens, areas = merge_tokens(tokens, areas, self.mlp.norm(tokens), attention, keep)
        return self.mlp(tokens) if areas is None else (self.mlp(tokens), areas)


class AttentionPooling(keras.layers.Layer):
    """The probe is a constant, so tokens are pooled first and projected afterwards."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        name = "vision_model.head"
        self.norm = _Norm(weights, "vision_model.post_layernorm")
        kernels, biases = (
            np.split(weights[f"{name}.attention.in_proj_{part}"], 3) for part in ("weight", "bias")
        )
        query = kernels[0] @ weights[f"{name}.probe"][0, 0] + biases[0]
        self.channels = np.repeat(np.eye(len(query) // HEAD_WIDTH, dtype="f4"), HEAD_WIDTH, 1)
        probes = (self.channels * query * HEAD_WIDTH**-0.5) @ kernels[1]
        self.score = Affine(probes.T, np.zeros(len(probes), "f4")).layer()
        self.value = self.norm.then(Affine(kernels[2].T, biases[2])).layer()
        self.mix = Affine.read(weights, f"{name}.attention.out_proj").layer()
        self.mlp = Mlp(weights, name, "layernorm")
        self.built = True

    def call(self, tokens: tf.Tensor, areas: tf.Tensor) -> tf.Tensor:
        """An embedding for each column of `areas`."""
        (_, count, regions), (heads, width) = areas.shape, self.channels.shape
        normal = self.norm(tokens)
        logits = tf.transpose(self.score(normal), (0, 2, 1))[:, None]
        logits += tf.math.log(tf.transpose(areas, (0, 2, 1)) + 1e-6)[:, :, None]
        pooled = tf.reshape(tf.nn.softmax(logits), (-1, regions * heads, count)) @ normal
        values = tf.reshape(self.value(pooled), (-1, regions, heads, width)) * self.channels
        return unit(self.mlp(self.mix(tf.reduce_sum(values, 2))))


class Embedding(PatchEmbedding):
    """Also gives each token's area in the whole picture, and in each of its soft windows."""

    def __init__(self, weights: Weights, size: int) -> None:
        parts = ("patch_embedding.weight", "patch_embedding.bias", "position_embedding.weight")
        kernel, bias, positions = (weights[f"vision_model.embeddings.{x}"] for x in parts)
        super().__init__(kernel, bias, positions, size)
        places = (np.arange(self.grid) + 0.5) / self.grid * WINDOWS - 0.5
        along = np.maximum(1 - np.abs(places[:, None] - np.arange(WINDOWS)), 0)
        self.areas = np.c_[np.ones(self.grid**2), np.kron(along, along)][None].astype("f4")

    def call(self, images: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tokens = super().call(images)
        return tokens, tf.tile(tf.cast(self.areas, tokens.dtype), (tf.shape(tokens)[0], 1, 1))


def stages(weights: Weights, size: int) -> list[keras.layers.Layer]:
    return [Embedding(weights, size), *_blocks(weights, "vision_model"), AttentionPooling(weights)]


def image_embeddings(
    stages: Sequence[keras.layers.Layer], pixels: keras.KerasTensor, middle: int
) -> keras.KerasTensor:
    """Unit embeddings of the picture and its windows. With `middle`, tokens merge on the way."""
    embedding, *blocks, pooling = stages
    tokens, areas = embedding(pixels)
    kept = merging_schedule(tokens.shape[1], middle, len(blocks))
    for index, block in enumerate(blocks):
        if any(index >= first for first in kept):
            tokens, areas = block(tokens, areas, keep=kept.get(index))
        else:
            tokens = block(tokens)
    return pooling(tokens, areas)


def text_tower(weights: Weights) -> keras.Model:
    """From the looked-up vectors of `TEXT_LENGTH` tokens to a unit embedding."""
    positions = weights["text_model.embeddings.position_embedding.weight"]
    vectors = keras.Input(positions.shape, name="tokens")
    tokens = vectors + positions
    for block in _blocks(weights, "text_model"):
        tokens = block(tokens)
    norm = _Norm(weights, "text_model.final_layer_norm")
    head = norm.then(Affine.read(weights, "text_model.head")).layer()
    embedding = keras.layers.Lambda(unit)(head(keras.layers.Lambda(norm)(tokens[:, -1])))
    return keras.Model(vectors, {"embedding": embedding})


def _blocks(weights: Weights, tower: str) -> list[Block]:
    depth = sum(x.startswith(tower) and x.endswith("layer_norm1.bias") for x in weights)
    return [Block(weights, f"{tower}.encoder.layers.{index}") for index in range(depth)]
