"""The layers that the ViTs share, in few and large operations for XNNPACK."""

from collections.abc import Mapping
from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

Weights = Mapping[str, np.ndarray]

HEAD_WIDTH = 64


class TokenDense(keras.layers.Dense):
    """Keras's own takes many more operations for a sequence, which slows every export."""

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        rows = tf.matmul(tf.reshape(inputs, (-1, inputs.shape[-1])), self.kernel)
        return tf.reshape(tf.nn.bias_add(rows, self.bias), (-1, *inputs.shape[1:-1], self.units))


@dataclass(frozen=True)
class Affine:
    """A dense layer's numbers, into which constant scales and shifts are folded."""

    kernel: np.ndarray
    bias: np.ndarray

    @classmethod
    def read(cls, weights: Weights, name: str) -> Affine:
        return cls(weights[f"{name}.weight"].T, weights[f"{name}.bias"])

    def after(self, gain: np.ndarray, shift: np.ndarray) -> Affine:
        return Affine(gain[:, None] * self.kernel, self.bias + shift @ self.kernel)

    def times(self, scale: np.ndarray | float) -> Affine:
        return Affine(self.kernel * scale, self.bias * scale)

    def layer(self) -> keras.layers.Dense:
        layer = TokenDense(len(self.bias), kernel_initializer="zeros")
        layer.build((None, len(self.kernel)))
        layer.set_weights([self.kernel, self.bias])
        return layer


def standardise(tokens: tf.Tensor, gain: np.ndarray | None = None) -> tf.Tensor:
    """In float32 under any policy: the squares of a ViT's outliers overflow float16.

    The gain comes before the scale, where the converter cannot fold it into the next layer.
    """
    centred = tf.cast(tokens - tf.reduce_mean(tokens, -1, keepdims=True), tf.float32)
    scale = tf.math.rsqrt(tf.reduce_mean(centred * centred, -1, keepdims=True) + 1e-6)
    return tf.cast((centred if gain is None else centred * gain) * scale, tokens.dtype)


def attend(
    query: tf.Tensor, key: tf.Tensor, value: tf.Tensor, bias: tf.Tensor | None = None
) -> tuple[tf.Tensor, tf.Tensor]:
    """Multi-head attention: its result, and its weights as [batch, head, query, key]."""
    _, count, width = query.shape
    query, key, value = (
        tf.transpose(tf.reshape(x, (-1, count, width // HEAD_WIDTH, HEAD_WIDTH)), (0, 2, 1, 3))
        for x in (query, key, value)
    )
    logits = tf.matmul(query, key, transpose_b=True)
    attention = tf.nn.softmax(logits if bias is None else logits + bias)
    return tf.reshape(tf.transpose(attention @ value, (0, 2, 1, 3)), (-1, count, width)), attention


class PatchEmbedding(keras.layers.Layer):
    """From PyTorch's convolution, and positions on a square grid of any size."""

    def __init__(
        self, kernel: np.ndarray, bias: np.ndarray, positions: np.ndarray, size: int
    ) -> None:
        super().__init__()
        self.patch, width = kernel.shape[-1], len(kernel)
        self.grid, rest = divmod(size, self.patch)
        if rest:
            raise ValueError(f"--vit_size={size} is not a multiple of {self.patch}")
        self.project = Affine(kernel.transpose(2, 3, 1, 0).reshape(-1, width), bias).layer()
        side = round(len(positions) ** 0.5)
        grid = tf.image.resize(positions.reshape(side, side, width), (self.grid,) * 2, "bicubic")
        self.positions = grid.numpy().reshape(1, -1, width)
        self.built = True

    def call(self, images: tf.Tensor) -> tf.Tensor:
        rows = tf.reshape(images, (-1, self.patch, self.grid, self.patch * 3))
        patches = tf.reshape(
            tf.transpose(rows, (0, 2, 1, 3)), (-1, self.grid**2, self.patch**2 * 3)
        )
        return self.project(patches) + self.positions
