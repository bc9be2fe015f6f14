"""A small network that marks where the plant is, and the square to crop around its marks."""

import keras
import numpy as np
import tensorflow as tf

from herbify_tf.models import backbones

SIZE = 160
GRID = SIZE // 8
SURE = 0.8
MARGIN = 1.2
SMALLEST_SIDE = 0.15
STRAY_MASS = 0.01
WIDEST = 1.35
"""A crop's side at most, over that of a square with the plant's area."""


def build_locator(weights: str = "") -> keras.Model:
    """Pixels [SIZE, SIZE, 3] to plant logits [GRID, GRID], from MobileNetV3's middle features."""
    rescale, *stages = backbones.stages(backbones.CNNS, "mobilenet_v3_large", SIZE, 5, weights)
    pixels = keras.Input((SIZE, SIZE, 3))
    fine = keras.Sequential([rescale, *stages[:4]])(pixels)
    coarse = stages[4](fine)
    scene = keras.layers.GlobalAveragePooling2D(keepdims=True)(coarse)
    coarse = keras.layers.Conv2D(32, 1)(coarse) + keras.layers.Conv2D(32, 1)(scene)
    coarse = keras.layers.UpSampling2D(interpolation="bilinear")(coarse)
    x = keras.ops.relu(coarse + keras.layers.Conv2D(32, 1)(fine))
    x = keras.layers.Conv2D(32, 3, padding="same", activation="relu")(x)
    return keras.Model(pixels, keras.layers.Reshape((GRID, GRID))(keras.layers.Conv2D(1, 1)(x)))


def locate(locator: keras.Model, photos: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """For float photos: plant logits, crop boxes, and 1 where a plant was found for sure."""
    small = tf.image.resize(tf.nn.avg_pool2d(photos, 2, 2, "VALID"), (SIZE, SIZE))
    logits = locator(small, training=False)
    return logits, *box_around(logits)


def box_around(logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Top, left, bottom, right of a square inside the photo; all of it when nothing is sure."""
    plant = tf.sigmoid(logits)
    found = tf.cast(tf.reduce_max(plant, (1, 2))[:, None] > SURE, tf.float32)
    mass = tf.nn.relu(plant - 0.3) + 1e-8
    profiles = tf.stack([tf.reduce_sum(mass, 2), tf.reduce_sum(mass, 1)], 1)
    start, end = _quantile(profiles, STRAY_MASS), _quantile(profiles, 1 - STRAY_MASS)
    whole = MARGIN * tf.reduce_max(end - start, 1, keepdims=True)
    area = tf.reduce_mean(tf.minimum(mass / 0.4, 1.0), (1, 2))[:, None]
    whole, side = (
        found * tf.clip_by_value(x, SMALLEST_SIDE, 1.0) + (1 - found)
        for x in (whole, tf.minimum(whole, WIDEST * tf.sqrt(area)))
    )
    first = tf.minimum(tf.nn.relu((start + end - whole) / 2), 1 - whole)
    # A straggling plant is cut down to its densest part, where its leaves are large enough to read.
    corner = first + tf.minimum(tf.nn.relu(_densest(mass, side) - side / 2 - first), whole - side)
    return tf.concat([corner, corner + side], 1), found


def _densest(mass: tf.Tensor, side: tf.Tensor) -> tf.Tensor:
    """Mean shift from the middle of the photo, where people put what they mean."""
    cells = (np.arange(GRID, dtype=np.float32) + 0.5) / GRID
    places = np.stack(np.meshgrid(cells, cells, indexing="ij")).reshape(1, 2, -1)
    mass, centre = tf.reshape(mass, (-1, 1, GRID**2)), tf.constant(0.5)
    for reach in (0.25, side[..., None] / 2.5):
        distances = tf.reduce_sum(tf.square((places - centre) / reach), 1, keepdims=True)
        pull = mass / tf.square(1 + distances / 3)
        centre = tf.reduce_sum(pull * places, 2, True) / tf.reduce_sum(pull, 2, True)
    return centre[..., 0]


def _quantile(profiles: tf.Tensor, share: float) -> tf.Tensor:
    """Interpolated, so that rounding differences between runtimes cannot make the box jump."""
    cells = profiles.shape[-1]
    profiles /= tf.reduce_sum(profiles, -1, keepdims=True)
    before = profiles @ np.triu(np.ones((cells, cells), np.float32), 1)
    return tf.reduce_mean(tf.clip_by_value((share - before) / profiles, 0.0, 1.0), -1)
