"""An ensemble's members. Each turns a view's `pixels` and `plant` logits into `features`."""

import keras
import tensorflow as tf

from herbify_tf.errors import HerbifyError
from herbify_tf.models import backbones, dinov2
from herbify_tf.models.cropping import PLANT_GRID, gather_rows
from herbify_tf.models.necks import NECKS
from herbify_tf.recipes.settings import Member

Tensors = dict[str, keras.KerasTensor]
EARLY_TAP = 2
"""DINOv2 is also read this many blocks before its end, where more of the texture is left."""


def build_member(name: str, member: Member, weights: str = "") -> keras.Model:
    view = {
        "pixels": keras.Input((member.size, member.size, 3), name="pixels"),
        "plant": keras.Input((PLANT_GRID, PLANT_GRID), name="plant"),
    }
    table, build = (backbones.CNNS, _cnn) if member.kind == "cnn" else (backbones.VITS, _vit)
    stages = backbones.stages(table, member.backbone, member.size, member.tuned, weights)
    return keras.Model(view, build(stages, view, member), name=name)


def _chain(stages: list[keras.Layer], x: keras.KerasTensor) -> keras.KerasTensor:
    for stage in stages:
        x = stage(x)
    return x


def _cnn(stages: list[keras.Layer], view: Tensors, member: Member) -> Tensors:
    """Also gives the feature `map`, and each cell's `share` in the pooling over the plant."""
    feature_map = _chain(stages, view["pixels"])
    if member.pooling == "plant":
        share = keras.layers.Lambda(_cell_shares)([feature_map, view["plant"]])
        features = keras.ops.sum(feature_map * share, (1, 2))
        return {"features": features, "map": feature_map, "share": share}
    if member.pooling not in NECKS:
        raise HerbifyError(f"--cnn_neck={member.pooling} is not one of plant, {', '.join(NECKS)}")
    return {"features": NECKS[str(member.pooling)](feature_map), "map": feature_map}


def _cell_shares(inputs: list[tf.Tensor]) -> tf.Tensor:
    feature_map, plant = inputs
    side = feature_map.shape[1]
    fine = tf.image.resize(tf.sigmoid(plant)[..., None], (3 * side, 3 * side))
    weights = tf.cast(tf.nn.avg_pool2d(fine, 3, 3, "VALID"), feature_map.dtype) + 0.03
    return weights / tf.reduce_sum(weights, (1, 2), keepdims=True)


class PlantTokens(keras.layers.Layer):
    """Keeps the class token and the patches most likely to show the plant, with their logits.

    The ViT then sees the plant at full resolution for half the work, and little background.
    """

    def __init__(self, keep: int) -> None:
        super().__init__()
        self.keep = keep

    def call(self, tokens: tf.Tensor, plant: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        count = tokens.shape[1]
        grid = round((count - 1) ** 0.5)
        plant = tf.reshape(tf.image.resize(plant[..., None], (grid, grid)), (-1, count - 1))
        logits, patches = tf.math.top_k(plant, min(self.keep, count - 1))
        return tf.concat([tokens[:, :1], gather_rows(tokens[:, 1:], patches)], 1), logits


def _summary(inputs: list[tf.Tensor]) -> tf.Tensor:
    """The class token, and the mean and spread of the patches over the plant."""
    tokens, logits = inputs
    weights = tf.sigmoid(logits)[:, None] + 0.01
    weights /= tf.reduce_sum(weights, -1, keepdims=True)
    mean = weights @ tokens[:, 1:]
    spread = tf.sqrt(weights @ tf.square(tokens[:, 1:] - mean) + 1e-4)
    return tf.concat([tokens[:, 0], mean[:, 0], spread[:, 0]], 1)


def _vit(stages: list[keras.Layer], view: Tensors, member: Member) -> Tensors:
    if not member.pooling:
        return {"features": _chain(stages, view["pixels"])[:, 0]}
    if not isinstance(stages[1], dinov2.Embedding):
        raise HerbifyError(f"{member.backbone} cannot drop patches; add --vit_tokens=0")
    kept, logits = PlantTokens(int(member.pooling))(
        _chain(stages[:2], view["pixels"]), view["plant"]
    )
    early = _chain(stages[2 : -1 - EARLY_TAP], kept)
    taps = keras.layers.Lambda(dinov2.standardise)(early), _chain(stages[-1 - EARLY_TAP :], early)
    summaries = [keras.layers.Lambda(_summary)([tap, logits]) for tap in taps]
    return {"features": keras.ops.concatenate(summaries, -1)}
