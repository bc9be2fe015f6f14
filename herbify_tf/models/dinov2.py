"""DINOv2 from Meta's weights, with every constant scale folded into a dense layer.

The result equals keras-hub's backbone, in fewer and larger operations for XNNPACK.
"""

from collections.abc import Mapping

import keras
import numpy as np
import tensorflow as tf

Weights = Mapping[str, np.ndarray]
Affine = tuple[np.ndarray, np.ndarray]

HEAD_WIDTH = 64


def standardise(tokens: tf.Tensor) -> tf.Tensor:
    """In float32 under any policy: the squares of DINOv2's outliers overflow float16."""
    centred = tf.cast(tokens - tf.reduce_mean(tokens, -1, keepdims=True), tf.float32)
    scale = tf.math.rsqrt(tf.reduce_mean(centred * centred, -1, keepdims=True) + 1e-6)
    return tf.cast(centred * scale, tokens.dtype)


def _dense(kernel: np.ndarray, bias: np.ndarray) -> keras.layers.Dense:
    layer = keras.layers.Dense(len(bias), kernel_initializer="zeros")
    layer.build((None, len(kernel)))
    layer.set_weights([kernel, bias])
    return layer


class Embedding(keras.layers.Layer):
    def __init__(self, weights: Weights, size: int) -> None:
        super().__init__()
        kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
        self.patch, width = len(kernel), kernel.shape[-1]
        self.grid, rest = divmod(size, self.patch)
        if rest:
            raise ValueError(f"--vit_size={size} is not a multiple of {self.patch}")
        bias = weights["embeddings.patch_embeddings.projection.bias"]
        self.project = _dense(kernel.reshape(-1, width), bias)
        positions = weights["embeddings.position_embeddings"][0]
        side = round((len(positions) - 1) ** 0.5)
        grid = positions[1:].reshape(side, side, width)
        grid = tf.image.resize(grid, (self.grid, self.grid), "bicubic").numpy()
        self.positions = grid.reshape(1, -1, width)
        self.class_token = weights["embeddings.cls_token"] + positions[0]
        self.built = True

    def call(self, images: tf.Tensor) -> tf.Tensor:
        rows = tf.reshape(images, (-1, self.patch, self.grid, self.patch * 3))
        patches = tf.reshape(
            tf.transpose(rows, (0, 2, 1, 3)), (-1, self.grid**2, self.patch**2 * 3)
        )
        tokens = self.project(patches) + self.positions
        first = tf.cast(self.class_token, tokens.dtype)
        return tf.concat([tf.tile(first, (tf.shape(tokens)[0], 1, 1)), tokens], 1)


class Block(keras.layers.Layer):
    def __init__(self, weights: Weights, index: int) -> None:
        super().__init__()

        def get(name: str) -> np.ndarray:
            return weights[f"encoder.layer.{index}.{name}"]

        def after(norm: str, name: str, scale: float = 1.0) -> keras.layers.Dense:
            kernel = get(f"{name}.weight").T
            bias = get(f"{name}.bias") + get(f"{norm}.bias") @ kernel
            return _dense(get(f"{norm}.weight")[:, None] * kernel * scale, bias * scale)

        def before(layer_scale: str, name: str) -> keras.layers.Dense:
            scale = get(f"{layer_scale}.lambda1")
            return _dense(get(f"{name}.weight").T * scale, get(f"{name}.bias") * scale)

        self.query = after("norm1", "attention.attention.query", HEAD_WIDTH**-0.5)
        self.key = after("norm1", "attention.attention.key")
        self.value = after("norm1", "attention.attention.value")
        self.mix = before("layer_scale1", "attention.output.dense")
        self.expand = after("norm2", "mlp.fc1")
        self.reduce = before("layer_scale2", "mlp.fc2")
        self.built = True

    def call(self, tokens: tf.Tensor) -> tf.Tensor:
        _, count, width = tokens.shape
        standard = standardise(tokens)
        query, key, value = (
            tf.transpose(
                tf.reshape(project(standard), (-1, count, width // HEAD_WIDTH, HEAD_WIDTH)),
                (0, 2, 1, 3),
            )
            for project in (self.query, self.key, self.value)
        )
        heads = tf.nn.softmax(tf.matmul(query, key, transpose_b=True)) @ value
        tokens += self.mix(tf.reshape(tf.transpose(heads, (0, 2, 1, 3)), (-1, count, width)))
        return tokens + self.reduce(tf.nn.gelu(self.expand(standardise(tokens))))


def stages(weights: Weights, size: int) -> list[keras.layers.Layer]:
    """The embedding, each block and the last norm; the class token comes first."""
    depth = sum(name.endswith("norm1.bias") for name in weights)
    gain, bias = weights["layernorm.weight"], weights["layernorm.bias"]
    norm = keras.layers.Lambda(lambda tokens: standardise(tokens) * gain + bias)
    return [Embedding(weights, size), *(Block(weights, index) for index in range(depth)), norm]
