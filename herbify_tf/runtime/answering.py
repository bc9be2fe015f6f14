"""Puts the graph's outputs into words. The thresholds are in the graph; none is applied here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herbify_tf.runtime.backend import Outputs
from herbify_tf.runtime.manifest import Manifest
from herbify_tf.runtime.result import Evidence, Prediction, Result


def answer(
    manifest: Manifest, outputs: Outputs, file: str | None, top_k: int, explained: int | None = None
) -> Result:
    """One photo's result, with the evidence for class `explained` (by default its top class)."""
    result = _worded(manifest, outputs.status, outputs.probabilities, outputs.caution, file, top_k)
    if result.status == "no_plant":
        return result
    box = tuple(round(edge, 4) for edge in outputs.box.tolist())
    if not (side := manifest.evidence_size):
        return replace(result, box=box)
    if explained is None:
        explained = int(outputs.probabilities.argmax())
    # The copy lets go of every other class's map.
    grid = outputs.evidence.reshape(-1, side, side)[explained].copy()
    return replace(result, box=box, evidence=Evidence(manifest.classes[explained].label, grid))


def joint_answer(
    manifest: Manifest, photos: Sequence[tuple[str | None, Outputs | Result]], top_k: int
) -> Result:
    """One result for the named photos of one plant. An unreadable photo is given as its error."""
    files = ", ".join(file for file, _ in photos if file) or None
    read = [seen for _, seen in photos if isinstance(seen, Outputs)]
    top = None
    if not read:
        joint = Result.error(files, "none of the photos could be read")
    else:
        plants = [seen for seen in read if seen.status != "no_plant"]
        probabilities = np.mean([seen.probabilities for seen in plants or read], axis=0)
        caution = np.max([seen.caution for seen in plants or read], axis=0)
        top = int(probabilities.argmax())
        joint = _worded(manifest, _joint_status(plants, top), probabilities, caution, files, top_k)
    each = (
        answer(manifest, seen, file, top_k, top) if isinstance(seen, Outputs) else seen
        for file, seen in photos
    )
    return replace(joint, photos=tuple(each))


def _joint_status(plants: Sequence[Outputs], top: int) -> str:
    if not plants:
        return "no_plant"
    named = [int(seen.probabilities.argmax()) for seen in plants if seen.status == "identified"]
    return "identified" if set(named) == {top} and 2 * len(named) >= len(plants) else "uncertain"


def _worded(
    manifest: Manifest,
    status: str,
    probabilities: np.ndarray,
    caution: np.ndarray,
    file: str | None,
    top_k: int,
) -> Result:
    ranking = np.argsort(-probabilities, kind="stable")
    predictions = tuple(
        Prediction(**vars(manifest.classes[at]), probability=round(float(probabilities[at]), 6))
        for at in (() if status == "no_plant" else ranking[:top_k])
    )
    cautions = (manifest.cautions[at] for at in ranking[caution[ranking] > 0.5])
    return Result(
        file,
        status,
        predictions,
        caution=" ".join(filter(None, cautions)) or None,
        doubt=predictions[0].doubt if predictions else None,
        advice=manifest.advice.get(status),
        notice=manifest.notice,
    )
