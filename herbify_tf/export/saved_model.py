"""Writes a model as one version folder for TF Serving."""

from pathlib import Path

import keras

from herbify_tf.base.errors import HerbifyError
from herbify_tf.export.signatures import signatures
from herbify_tf.export.warmup import write_warmup
from herbify_tf.runtime.manifest import Manifest
from herbify_tf.tflite.scratch import scratch_folder


def next_version(out: Path, variant: str) -> Path:
    """The folder that a running TF Serving will change to."""
    base = out / "saved_model" / variant
    versions = [int(path.name) for path in base.glob("*") if path.name.isdecimal()]
    return base / str(max(versions, default=0) + 1)


def write_saved_model(model: keras.Model, manifest: Manifest, folder: Path) -> None:
    """Export `model` (uint8 [B,S,S,3] to the outputs) as `folder`, e.g. `ensemble/1`."""
    if folder.exists():
        raise HerbifyError(f"{folder} already exists; remove it or export somewhere else")
    # tf.saved_model.save would give a model that TF Serving's graph-mode loader cannot run.
    archive = keras.export.ExportArchive()
    served = signatures(model, manifest)
    for signature in served:
        archive.add_endpoint(signature.name, signature.function, signature.inputs)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # TF Serving loads a numbered folder as soon as it appears, so it must appear complete.
    with scratch_folder(folder.parent) as scratch:
        staged = scratch / folder.name
        archive.write_out(str(staged), verbose=False)
        write_warmup(staged, manifest.variant, served)
        staged.rename(folder)
