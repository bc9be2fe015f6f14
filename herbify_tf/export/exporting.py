"""Writes a variant as SavedModel and TFLite, and checks what was written on validation photos."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from herbify_tf.base.atomic_writes import replacing
from herbify_tf.data.dataset import Photo
from herbify_tf.export.agreement import Agreement, saved_model_answers, tflite_answers
from herbify_tf.export.saved_model import next_version, write_saved_model
from herbify_tf.export.tflite_graph import converted
from herbify_tf.models.inference_graph import inference_graph
from herbify_tf.models.networks import Trained
from herbify_tf.models.open_set import OpenSetThresholds
from herbify_tf.tflite.metadata import with_metadata
from herbify_tf.tflite.quantisation import int8_for

# A CNN alone has no large dense layer to gain from int8, and so runs on older phones' TFLite.
PRECISIONS = {"ensemble": ("int8", "float16", "float32"), "light": ("float16", "float32")}
MOST_CHECKED = 300
CHECKED_WITH_NO_CHOICE = 40


def export_saved_model(networks: Trained, variant: str, out: Path) -> Path:
    folder = next_version(out, variant)
    write_saved_model(*inference_graph(networks, variant), folder)
    return folder


def export(networks: Trained, variant: str, out: Path, validation: Sequence[Photo]) -> str:
    """Returns the TFLite file's precision: without photos, the one they chose before."""
    model, manifest = inference_graph(networks, variant)
    write_saved_model(model, manifest, saved := next_version(out, variant))
    flatbuffer = converted(model, manifest)
    target = out / f"{variant}.tflite"
    # A name head was calibrated in int8, so no other precision will do.
    named = isinstance(networks.thresholds[variant], OpenSetThresholds)
    precisions = (int8_for(variant),) if named else PRECISIONS[variant]
    most = CHECKED_WITH_NO_CHOICE if named else MOST_CHECKED
    sample = validation[:: 1 + len(validation) // most]
    labels = np.array([photo.label for photo in sample], int)
    with replacing(target) as candidate:

        def write(precision: str) -> None:
            candidate.write_bytes(with_metadata(flatbuffer(precision), manifest))

        def agreement_at(precision: str) -> Agreement:
            write(precision)
            answers, poisonous = tflite_answers(candidate, sample), np.array(networks.poisonous)
            return Agreement.between(reference, answers, labels, poisonous[labels])

        if sample:
            reference = saved_model_answers(saved, sample, manifest)
            precision = lowest_precision(precisions, agreement_at)
        else:
            write(precision := networks.precision[variant])
    if manifest.preparations:
        names = ", ".join(each.name for each in manifest.preparations)
        _say(
            f"This recipe's preprocessing cannot go into the graph, whose input is {names}. "
            "`herbify identify` and `herbify serve` apply it; TF Serving and phones cannot."
        )
    _say(f"{target}: {precision}, {target.stat().st_size / 1e6:.1f} MB")
    return precision


def lowest_precision(precisions: Sequence[str], agreement_at: Callable[[str], Agreement]) -> str:
    """The first that stays close to the SavedModel; else the last."""
    for precision in precisions:
        agreement = agreement_at(precision)
        kept = agreement.is_close or precision == precisions[-1]
        ending = "" if kept else "; too costly, so a higher precision is used"
        _say(f"TFLite in {precision} against the SavedModel: {agreement}{ending}")
        if kept:
            break
    return precision


def _say(line: str) -> None:
    print(line, file=sys.stderr)
