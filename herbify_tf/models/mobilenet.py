"""MobileNetV3-Large, built for fine-tuning on a CPU from timm's weights.

keras-hub's version uses grouped convolutions, which TensorFlow trains ten times slower on a CPU.
"""

from collections.abc import Mapping

import keras
import numpy as np
import tensorflow as tf

Weights = Mapping[str, np.ndarray]

BLOCKS_PER_STAGE = (1, 2, 3, 4, 2, 3)
STRIDES = (1, 2, 2, 2, 1, 2)
FIRST_HARD_SWISH_STAGE = 3


class FoldedConvolution(keras.layers.Layer):
    """A convolution with its frozen batch norm folded into the kernel, not run on the image."""

    def __init__(self, weights: Weights, conv: str, norm: str, stride: int = 1) -> None:
        super().__init__(name=conv.replace(".", "_"))
        kernel = weights[f"{conv}.weight"]
        self.depthwise = conv.endswith("_dw")
        self.stride = stride
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        # The scale stays apart, so that one learning rate suits every kernel.
        self.scale = scale[:, None] if self.depthwise else scale
        kernel = kernel.transpose((2, 3, 0, 1) if self.depthwise else (2, 3, 1, 0))
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        self.kernel = self.add_weight(kernel.shape, lambda *_, **__: kernel, name="kernel")
        self.bias = self.add_weight(bias.shape, lambda *_, **__: bias, name="bias")
        self.built = True

    def call(self, images: tf.Tensor) -> tf.Tensor:
        kernel = tf.cast(self.kernel * self.scale, images.dtype)
        margin = kernel.shape[0] // 2
        padding = "SAME"
        if self.stride > 1:  # timm pads both sides; SAME would shift the picture.
            images = tf.pad(images, [[0, 0], [margin, margin], [margin, margin], [0, 0]])
            padding = "VALID"
        convolve = tf.nn.depthwise_conv2d if self.depthwise else tf.nn.conv2d
        strides = [1, self.stride, self.stride, 1]
        return tf.nn.bias_add(convolve(images, kernel, strides, padding), self.bias)


def hard_swish(x: tf.Tensor) -> tf.Tensor:
    return x * tf.nn.relu6(x + 3.0) * (1 / 6)


def _pointwise(weights: Weights, name: str, x: keras.KerasTensor) -> keras.KerasTensor:
    kernel, bias = weights[f"{name}.weight"].transpose(2, 3, 1, 0), weights[f"{name}.bias"]
    layer = keras.layers.Conv2D(len(bias), 1, name=name.replace(".", "_"))
    output = layer(x)
    layer.set_weights([kernel, bias])
    return output


def _block(
    weights: Weights, stage: int, index: int, inputs: keras.KerasTensor
) -> keras.KerasTensor:
    name = f"blocks.{stage}.{index}"
    activation = hard_swish if stage >= FIRST_HARD_SWISH_STAGE else "relu"
    norms = (f"{name}.bn{number}" for number in (1, 2, 3))
    x = inputs
    if stage > 0:
        x = FoldedConvolution(weights, f"{name}.conv_pw", next(norms))(x)
        x = keras.layers.Activation(activation)(x)
    stride = STRIDES[stage] if index == 0 else 1
    x = FoldedConvolution(weights, f"{name}.conv_dw", next(norms), stride)(x)
    x = keras.layers.Activation(activation)(x)
    if f"{name}.se.conv_reduce.weight" in weights:
        gate = keras.layers.GlobalAveragePooling2D(keepdims=True)(x)
        gate = keras.ops.relu(_pointwise(weights, f"{name}.se.conv_reduce", gate))
        x = x * keras.ops.hard_sigmoid(_pointwise(weights, f"{name}.se.conv_expand", gate))
    x = FoldedConvolution(weights, f"{name}.conv_pw{'l' if stage else ''}", next(norms))(x)
    return x + inputs if x.shape == inputs.shape else x


def stages(weights: Weights, size: int) -> list[keras.Model]:
    """The stem, six stages and the last convolution, each a model that feeds the next."""
    models = []
    x = keras.Input((size, size, 3))
    y = FoldedConvolution(weights, "conv_stem", "bn1", stride=2)(x)
    models.append(keras.Model(x, keras.layers.Activation(hard_swish)(y)))
    for stage, blocks in enumerate(BLOCKS_PER_STAGE):
        x = y = keras.Input(models[-1].output_shape[1:])
        for index in range(blocks):
            y = _block(weights, stage, index, y)
        models.append(keras.Model(x, y))
    x = keras.Input(models[-1].output_shape[1:])
    y = FoldedConvolution(weights, "blocks.6.0.conv", "blocks.6.0.bn1")(x)
    return [*models, keras.Model(x, keras.layers.Activation(hard_swish)(y))]
