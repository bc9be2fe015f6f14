"""What `Identifier` needs from whatever runs the graph."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from herbify_tf.runtime.manifest import INPUT, STATUSES, Manifest


@dataclass(frozen=True, eq=False)
class Outputs:
    """The graph's five outputs for one photo, with no batch axis."""

    probabilities: np.ndarray
    verdict: np.ndarray
    caution: np.ndarray
    box: np.ndarray
    evidence: np.ndarray

    @property
    def status(self) -> str:
        return STATUSES[int(self.verdict.argmax())]


def model_inputs(pixels: np.ndarray, manifest: Manifest) -> dict[str, np.ndarray]:
    """All that the graph may ask for, from one uint8 [size, size, 3] photo."""
    inputs = {INPUT: pixels}
    for each in manifest.preparations:
        from herbify_tf.imaging.preparing import prepare  # Needs the `train` extra.

        inputs[each.name] = prepare(pixels, each.size, each.steps).astype(np.float32)
    return inputs


class Backend(Protocol):
    @property
    def manifest(self) -> Manifest: ...

    def run(self, pixels: np.ndarray) -> Outputs:
        """Runs one uint8 [size, size, 3] photo. Several threads may call this at once."""
        ...
