import numpy as np
import pytest
from drawing import drawn_leaf

from herbify_tf import recipes
from herbify_tf.export.exporting import export
from herbify_tf.models.networks import Networks
from herbify_tf.models.verdict import Thresholds
from herbify_tf.runtime.litert import LiteRtBackend
from herbify_tf.species.facts import Species


@pytest.mark.full
def test_the_papers_best_ensemble_exports_at_full_size(tmp_path):
    classes = tuple(Species(f"class {number}") for number in range(91))
    networks = Networks(recipes.load("efficientl_vitl", weights="random"), classes)
    # A new head ends in zeros, which would hide what the members compute.
    kernel = networks.heads["ensemble"].layers[-1].kernel
    kernel.assign(np.random.default_rng(0).normal(0, 0.01, kernel.shape))
    networks.thresholds["ensemble"] = Thresholds(1, 5, 5, 0.5, 0, 0.05)
    networks.precision["ensemble"] = "int8"
    export(networks, "ensemble", tmp_path, ())
    assert (tmp_path / "saved_model" / "ensemble" / "1" / "saved_model.pb").exists()
    assert (tmp_path / "ensemble.tflite").stat().st_size > 400e6
    backend = LiteRtBackend(tmp_path / "ensemble.tflite")
    answer = backend.run(np.asarray(drawn_leaf(0, 0, (256, 256))))
    assert answer.probabilities.sum() == pytest.approx(1, abs=1e-3)
