"""One small run through the real commands, from a folder of photos to answers."""

import json

import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.tools import flatbuffer_utils
from drawing import drawn_leaf
from small_runs import apart, herbify, keras_probabilities, two_blocks

from herbify_tf import Identifier
from herbify_tf.imaging.decoding import model_input

CLASSES = ["10", "2", "Neem", "aloe", "तुलसी"]
NEW_PHOTOS = [drawn_leaf(kind, 1000 + kind, veins=20) for kind in range(len(CLASSES))]
SMALL = ["--extra_views=1", "--cnn_epochs=1", "--cnn_size=96", "--vit_size=112", "--vit_tokens=30"]
SMALL += ["--light_size=112", "--light_tokens=40"]


pytestmark = pytest.mark.slow


@pytest.fixture(
    scope="module",
    params=[
        pytest.param([two_blocks], id="two blocks"),
        pytest.param([], id="whole", marks=pytest.mark.full),
    ],
)
def trained(tmp_path_factory, request):
    home = tmp_path_factory.mktemp("job")
    for kind, name in enumerate(CLASSES):
        (home / "photos" / name).mkdir(parents=True)
        for seed in range(14):
            drawn_leaf(kind, seed, veins=20).save(home / "photos" / name / f"{seed}.jpg")
    folders = [f"--data={home / 'photos'}", f"--out={home / 'run'}", f"--cache={home / 'cache'}"]
    output = herbify("train", *folders, "--split=random", *SMALL, prepare=request.param)
    return home / "run", output, request.param


def test_train_shows_progress_and_none_of_tensorflows_logs(trained):
    _, output, _ = trained
    assert "left" in output and "report.html" in output
    for noise in ("absl", "oneDNN", "XNNPACK", "cuda", ".cc:", "Warning", "WARNING"):
        assert noise not in output


def test_the_run_records_its_flags_versions_and_split(trained):
    run, *_ = trained
    record = json.loads((run / "run.json").read_text())
    assert (record["flags"]["seed"], record["flags"]["recipe"]["views"]) == (0, 1)
    assert record["versions"]["tensorflow"] == tf.__version__
    assert (run / "split.tsv").read_text(encoding="utf-8").count("तुलसी/") == 14


def test_identify_works_straight_after_training(trained, tmp_path):
    NEW_PHOTOS[4].save(tmp_path / "leaf.png")
    output = herbify("identify", f"--model={trained[0]}", "--json", tmp_path / "leaf.png")
    assert json.loads(output)["predictions"][0]["label"] == "तुलसी"


@pytest.mark.parametrize("variant", ["ensemble", "light"])
def test_keras_saved_model_and_tflite_give_the_same_right_names(trained, variant):
    run, _, prepare = trained
    identifier = Identifier(run / "export" / f"{variant}.tflite")
    manifest = identifier.manifest
    images = np.stack([model_input(photo, manifest.input_size) for photo in NEW_PHOTOS])
    in_keras = apart(keras_probabilities, run, variant, images, prepare)
    assert [manifest.classes[index].label for index in in_keras.argmax(1)] == CLASSES

    saved = tf.saved_model.load(str(run / "export" / "saved_model" / variant / "1"))
    served = saved.signatures["serving_default"](image=images)["probabilities"]
    np.testing.assert_allclose(served, in_keras, atol=1e-3)
    files = tf.stack([tf.io.encode_png(image) for image in images])
    names = saved.signatures["photo"](photo=files)["labels"].numpy()[:, 0]
    assert [name.decode() for name in names] == CLASSES

    answers = [identifier.identify(photo).to_dict()["predictions"][0] for photo in NEW_PHOTOS]
    assert [answer["label"] for answer in answers] == CLASSES
    np.testing.assert_allclose([x["probability"] for x in answers], in_keras.max(1), atol=0.1)

    flat = flatbuffer_utils.read_model(str(run / "export" / f"{variant}.tflite"))
    assert not any(code.customCode for code in flat.operatorCodes)


@pytest.mark.parametrize("variant", ["ensemble", "light"])
def test_plants_that_it_was_never_taught_are_uncertain(trained, variant):
    identifier = Identifier(trained[0] / "export" / f"{variant}.tflite")
    taught = [identifier.identify(photo).status for photo in NEW_PHOTOS]
    others = [
        identifier.identify(drawn_leaf(k, n, veins=20)).status for k in (5, 6, 7) for n in range(4)
    ]
    assert taught.count("identified") >= 3
    assert others.count("identified") <= 1 and "no_plant" not in others + taught


@pytest.mark.full
def test_export_gives_the_same_model_and_overwrites_nothing(trained, tmp_path):
    run, _, prepare = trained
    command = ("export", f"--model={run}", f"--out={tmp_path}")
    herbify(*command, prepare=prepare)
    first, again = (Identifier(x).identify(NEW_PHOTOS[0]).to_dict() for x in (run, tmp_path))
    assert first == again
    assert "already exists" in herbify(*command, status=1)


def test_shipped_weights_export_without_photos_and_match_the_shipped_file(tmp_path):
    herbify("export", "--model=ensemble", f"--out={tmp_path}")
    saved = tf.saved_model.load(str(tmp_path / "saved_model" / "ensemble" / "1"))
    identifier = Identifier()
    image = model_input(NEW_PHOTOS[0], identifier.manifest.input_size)
    served = saved.signatures["serving_default"](image=image[None])["probabilities"].numpy()[0]
    labels = [species.label for species in identifier.manifest.classes]
    for guess in identifier.identify(image).to_dict()["predictions"]:
        assert guess["probability"] == pytest.approx(served[labels.index(guess["label"])], abs=0.15)
