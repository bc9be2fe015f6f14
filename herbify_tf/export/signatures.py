"""The SavedModel's signatures. Every input and output has the batch axis that batching needs."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import keras
import tensorflow as tf

from herbify_tf.runtime.manifest import FIRST_AID, INPUT, STATUSES, TOO_SMALL, Manifest

TOP_K = 5
Tensors = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Signature:
    name: str
    function: Callable[..., Tensors]
    inputs: list[tf.TensorSpec]
    examples: list[tf.Tensor]
    """A batch of one for each input, to warm the signature up with."""


def signatures(model: keras.Model, manifest: Manifest) -> list[Signature]:
    text = manifest.to_json()
    describe = _of_strings("manifest", lambda x: {"manifest": tf.fill(tf.shape(x), text)}, b"")
    return [*(_prepared if manifest.preparations else _plain)(model, manifest), describe]


def _of_strings(name: str, function: Callable, example: bytes) -> Signature:
    spec = tf.TensorSpec((None,), tf.string, name)
    return Signature(name, function, [spec], [tf.constant([example])])


def _prepared(model: keras.Model, manifest: Manifest) -> list[Signature]:
    """No signature takes a photo, so none can be given one that was not prepared."""
    specs = [tf.TensorSpec(x.shape, x.dtype, name) for name, x in model.input.items()]

    def run(*inputs: tf.Tensor) -> Tensors:
        return model(dict(zip(model.input, inputs, strict=True)), training=False)

    examples = [tf.zeros((1, *spec.shape[1:]), spec.dtype) for spec in specs]
    return [Signature("serving_default", run, specs, examples)]


def _plain(model: keras.Model, manifest: Manifest) -> list[Signature]:
    shape = (manifest.input_size, manifest.input_size, 3)
    image = tf.TensorSpec((None, *shape), tf.uint8, INPUT)

    def run(image: tf.Tensor) -> Tensors:
        outputs = model(image, training=False)
        return {name: outputs[name] for name in manifest.outputs}

    from_tensor = tf.function(run).get_concrete_function(image)  # Else it is traced twice.

    def from_pixels(pixels: tf.Tensor) -> Tensors:
        # In base64 the pixels are a third of their size as JSON numbers, and need no parsing.
        outputs = from_tensor(tf.reshape(tf.io.decode_raw(pixels, tf.uint8), (-1, *shape)))
        digest = hashlib.sha256(manifest.to_json().encode()).hexdigest()
        return {**outputs, "manifest_sha256": tf.fill(tf.shape(pixels), digest)}

    def from_photo(photo: tf.Tensor) -> Tensors:
        images, sides = tf.map_fn(
            lambda encoded: _decode(encoded, manifest.input_size),
            photo,
            fn_output_signature=(tf.TensorSpec(shape, tf.uint8), tf.int32),
        )
        return _in_words(from_tensor(images), sides < manifest.min_side, manifest)

    grey = tf.fill(shape, tf.constant(128, tf.uint8))
    return [
        Signature("serving_default", lambda image: from_tensor(image), [image], [grey[None]]),
        _of_strings("pixels", from_pixels, grey.numpy().tobytes()),
        _of_strings("photo", from_photo, tf.io.encode_jpeg(grey).numpy()),
    ]


def _decode(encoded: tf.Tensor, size: int) -> tuple[tf.Tensor, tf.Tensor]:
    """What `imaging.decoding.measured_input` does to an upright JPEG or PNG, in graph ops."""

    def jpeg() -> tf.Tensor:
        return tf.cast(tf.io.decode_jpeg(encoded, 3, dct_method="INTEGER_ACCURATE"), tf.float32)

    def png_on_white() -> tf.Tensor:
        rgba = tf.cast(tf.io.decode_png(encoded, 4), tf.float32)
        return 255 - (255 - rgba[..., :3]) * rgba[..., 3:] / 255

    rgb = tf.cond(tf.io.is_jpeg(encoded), jpeg, png_on_white)
    square = tf.round(tf.image.resize(rgb, (size, size), antialias=True))
    return tf.saturate_cast(square, tf.uint8), tf.reduce_min(tf.shape(rgb)[:2])


def _in_words(outputs: Tensors, too_small: tf.Tensor, manifest: Manifest) -> Tensors:
    """The answer for a caller that has no manifest. An empty string stands for null."""
    ranked = tf.math.top_k(outputs["probabilities"], len(manifest.classes))
    top = ranked.indices[:, :TOP_K]
    uncertain = STATUSES.index("uncertain")
    verdict = tf.where(too_small, uncertain, tf.argmax(outputs["verdict"], 1, tf.int32))
    off_list = tf.range(len(manifest.classes), len(manifest.cautions))
    warned = tf.concat([ranked.indices, tf.tile(off_list[None], (tf.shape(top)[0], 1))], 1)
    flagged = tf.gather(outputs["caution"], warned, batch_dims=1) > 0.5
    sentences = tf.gather([f"{text} " if text else "" for text in manifest.cautions], warned)
    plant = (verdict != STATUSES.index("no_plant"))[:, None]

    def of_top(texts: list[str]) -> tf.Tensor:
        return tf.where(plant, tf.gather(texts, top), "")

    caution = tf.strings.reduce_join(tf.where(flagged, sentences, ""), 1)
    advice = tf.gather([manifest.advice.get(status, "") for status in STATUSES], verdict)
    group = tf.fill(tf.shape(verdict), "")
    if manifest.groups:
        first = tf.gather([x.name for x in manifest.groups], tf.argmax(outputs["group"], 1))
        sure = (tf.reduce_max(outputs["group"], 1) > 0.5) & (verdict == uncertain) & ~too_small
        group = tf.where(sure, first, group)
    return {
        "status": tf.gather(list(STATUSES), verdict),
        "labels": of_top([species.label for species in manifest.classes]),
        "scientific_names": of_top([species.scientific_name or "" for species in manifest.classes]),
        "common_names": of_top([", ".join(s.common_names or ()) for s in manifest.classes]),
        "toxicity": of_top([species.toxicity for species in manifest.classes]),
        "doubt": of_top([species.doubt or "" for species in manifest.classes])[:, 0],
        "probabilities": tf.where(plant, ranked.values[:, :TOP_K], 0.0),
        "caution": tf.where(caution == "", "", caution + FIRST_AID),
        "advice": tf.where(too_small, manifest.advice[TOO_SMALL], advice),
        "notice": tf.fill(tf.shape(verdict), manifest.notice),
        "group": group,
        "learnt_from": of_top([species.learnt_from for species in manifest.classes]),
        "look_alikes": of_top([" ".join(map(str, s.look_alikes)) for s in manifest.classes]),
    }
