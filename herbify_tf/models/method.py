"""The whole method as one Keras model: RGB bytes in, the model file's five outputs out."""

import keras
import tensorflow as tf

from herbify_tf.imaging import measuring
from herbify_tf.models.cropping import PLANT_GRID, crop_size, crop_with_plant
from herbify_tf.models.locator import locate
from herbify_tf.models.networks import MEASURES, Networks, Trained, Vote
from herbify_tf.models.verdict import judge, on_white
from herbify_tf.models.voting import tally
from herbify_tf.runtime.manifest import INPUT, Manifest, Preparation

Tensors = dict[str, tf.Tensor]


class _Method(keras.layers.Layer):
    input_size: int
    sources: set[Preparation | None]
    """What it reads; None is the photo as it is."""
    evidence_size = 0

    def __init__(self, model: Trained, variant: str) -> None:
        super().__init__(name="method", autocast=False)
        self.thresholds, self.poisonous = model.thresholds[variant], model.poisonous
        self.built = True


class _Networks(_Method):
    def __init__(self, networks: Networks, variant: str) -> None:
        super().__init__(networks, variant)
        self.locator, self.input_size = networks.locator, networks.input_size
        self.head, self.linear_head = networks.heads[variant], networks.heads.get("light")
        self.members = [x for name, x in networks.members.items() if name in self.head.input]
        self.familiarity, self.witness = networks.familiarity[variant], networks.witness(variant)
        size, steps = networks.input_size, tuple(networks.recipe.preparation)
        self.pixels = Preparation(size, steps) if steps else None
        self.measures = Preparation(size, (*steps, MEASURES))
        self.sources = {self.pixels, *([self.measures] if MEASURES in self.head.input else [])}
        if self.linear_head:
            self.evidence_size = networks.members["cnn"].output["map"].shape[1]

    def call(self, inputs: Tensors) -> Tensors:
        photos = tf.cast(inputs[self.pixels.name if self.pixels else INPUT], tf.float32)
        view, box, found = self._view(_resized(photos, self.input_size))
        seen = {
            member.name: member(
                {**view, "pixels": _resized(view["pixels"], member.input["pixels"].shape[1])},
                training=False,
            )
            for member in self.members
        }
        features = {name: outputs["features"] for name, outputs in seen.items()}
        if MEASURES in self.head.input:
            features[MEASURES] = inputs[self.measures.name]
        logits = self.head(features, training=False)["logits"]
        familiarity = self.familiarity(features[self.witness])
        white = on_white(view["pixels"])
        answer = judge(logits, found, familiarity, white, self.thresholds, self.poisonous)
        evidence = _constant(logits, [0])
        if self.linear_head:
            evidence = self._evidence(seen["cnn"], self.linear_head)
        return {**answer, "box": box, "evidence": evidence}

    def _view(self, photos: tf.Tensor) -> tuple[Tensors, tf.Tensor, tf.Tensor]:
        if self.locator is None:
            plant = tf.zeros((tf.shape(photos)[0], PLANT_GRID, PLANT_GRID))
            box, found = (_constant(photos[:, 0, 0], x) for x in ([0, 0, 1, 1], [1]))
            return {"pixels": photos, "plant": plant}, box, found
        plant, box, found = locate(self.locator, photos)
        size = crop_size(max(member.input["pixels"].shape[1] for member in self.members))
        return crop_with_plant(photos, plant, box, size), box, found

    def _evidence(self, cnn: Tensors, linear_head: keras.Model) -> tf.Tensor:
        """The CNN's logit is its linear head pooled over the map; this is each cell's part."""
        cells, classes = self.evidence_size**2, len(self.poisonous)
        by_cell = {"cnn": tf.reshape(cnn["map"], (-1, cnn["map"].shape[-1]))}
        logits = linear_head(by_cell, training=False)["logits"][:, :-1]
        parts = tf.reshape(logits, (-1, cells, classes))
        if "share" in cnn:
            parts *= cells * tf.reshape(cnn["share"], (-1, cells, 1))
        return tf.reshape(tf.transpose(parts, (0, 2, 1)), (-1, classes * cells))


class _Vote(_Method):
    def __init__(self, vote: Vote, variant: str) -> None:
        super().__init__(vote, variant)
        self.voters = [_method(voter, variant) for voter in vote.voters]
        self.hard = vote.recipe.vote == "hard"
        self.input_size = max(voter.input_size for voter in self.voters)
        self.sources = {source for voter in self.voters for source in voter.sources}

    def call(self, inputs: Tensors) -> Tensors:
        answers = [voter(inputs) for voter in self.voters]
        probabilities, verdicts, cautions = (
            tf.stack([answer[name] for answer in answers])
            for name in ("probabilities", "verdict", "caution")
        )
        logits = tally(probabilities, self.hard)
        found = tf.cast(tf.reduce_mean(verdicts[..., 2:], 0) <= 0.5, tf.float32)
        named = tf.reduce_max(verdicts[..., 0], 0)
        answer = judge(logits, found, named, 0.0, self.thresholds, self.poisonous)
        warned = tf.reduce_max(cautions, 0) * (1 - answer["verdict"][:, 2:])
        answer["caution"] = tf.maximum(answer["caution"], warned)
        return {**answer, "box": _constant(found, [0, 0, 1, 1]), "evidence": _constant(found, [0])}


def _method(model: Trained, variant: str) -> _Method:
    return {Networks: _Networks, Vote: _Vote}[type(model)](model, variant)


def _resized(pixels: tf.Tensor, size: int) -> tf.Tensor:
    return pixels if pixels.shape[1] == size else tf.image.resize(pixels, (size, size))


def _constant(rows: tf.Tensor, values: list[int]) -> tf.Tensor:
    """One for each of `rows`, and computed, since TFLite does not hand out a constant tensor."""
    return tf.minimum(tf.abs(rows[:, :1]), 0.0) + values


def whole_method(model: Trained, variant: str) -> tuple[keras.Model, Manifest]:
    """The model takes one tensor, or a dict of them if its photos must be prepared."""
    method = _method(model, variant)
    preparations = tuple(sorted(source for source in method.sources if source))
    inputs = {
        source.name: keras.Input(
            (measuring.WIDTH,) if MEASURES in source.steps else (source.size, source.size, 3),
            name=source.name,
        )
        for source in preparations
    }
    if None in method.sources:
        inputs[INPUT] = keras.Input((method.input_size,) * 2 + (3,), dtype="uint8", name=INPUT)
    return (
        keras.Model(inputs if preparations else inputs[INPUT], method(inputs)),
        Manifest.describe(
            variant, method.input_size, method.evidence_size, model.classes, preparations
        ),
    )
