"""`herbify export`: from a run's weights, or the shipped ones, to model files."""

import filecmp
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from herbify_tf.data.dataset import Photo
from herbify_tf.data.loading import read_collection
from herbify_tf.data.split_file import read_split
from herbify_tf.errors import HerbifyError
from herbify_tf.export.exporting import export, export_saved_model
from herbify_tf.models.networks import Trained, load, weights_folder
from herbify_tf.runtime.litert import SHIPPED, resolve_model
from herbify_tf.training.run_folder import read_plan
from herbify_tf.whole_files import replacing


def export_stored(model: str, out: Path) -> None:
    folder = weights_folder(model)
    shipped = resolve_model(model) if model in SHIPPED else None
    for variant in [model] if shipped else SHIPPED:
        target = out / f"{variant}.tflite"
        if target.exists() and not (shipped and filecmp.cmp(shipped, target, shallow=False)):
            raise HerbifyError(f"{target}: already exists; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HerbifyError(f"{out}: {error.strerror}") from error
    networks = load(folder)
    if shipped:
        # That file was scored when it was made, and its photos are not here to score another.
        if not (out / shipped.name).exists():
            with replacing(out / shipped.name) as unfinished:
                shutil.copyfile(shipped, unfinished)
        print(out / shipped.name, export_saved_model(networks, model, out), sep="\n")
        return
    validation = _validation(folder.parent, networks)
    if not validation and set(networks.precision) != set(networks.thresholds):
        raise HerbifyError(f"{model}: was never exported, and its validation photos are gone")
    for variant in networks.thresholds:
        export(networks, variant, out, validation)


def _validation(run: Path, networks: Trained) -> list[Photo]:
    """Found by content, since photos added after the run would change a new split."""
    numbers = {species.label: number for number, species in enumerate(networks.classes)}
    rows = read_split(run / "split.tsv")
    wanted = {row.sha256: numbers[row.label] for row in rows if row.split == "validation"}
    try:
        collection = read_collection(read_plan(run).data)
    except HerbifyError as error:
        print(f"Not scoring the files, and keeping the run's precision: {error}", file=sys.stderr)
        return []
    by_content = {entry.photo.sha256: entry.photo for entry in collection.entries}
    return [replace(by_content[key], label=wanted[key]) for key in wanted if key in by_content]
