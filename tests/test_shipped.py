"""The shipped models, and the package that carries them."""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from drawing import drawn_leaf
from PIL import Image, ImageDraw

from herbify_tf import Identifier
from herbify_tf.runtime.model_file import read_manifest, resolve_model
from herbify_tf.species.catalogue import catalogue

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="module", params=["ensemble", "light"])
def identifier(request):
    return Identifier(request.param)


@pytest.mark.parametrize(("name", "megabytes"), [("ensemble", 104.8), ("light", 30)])
def test_size_limit(name, megabytes):
    assert resolve_model(name).stat().st_size <= megabytes * 10**6


def test_a_wall_a_page_and_noise_are_no_plant(identifier):
    page = Image.new("RGB", (600, 800), "white")
    ImageDraw.Draw(page).multiline_text((40, 40), "Minutes of the meeting. " * 3 + "\nItem" * 30)
    noise = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    walls = [Image.new("RGB", (640, 480), colour) for colour in ("tan", "black", "forestgreen")]
    assert {identifier.identify(x).status for x in (page, noise, *walls)} == {"no_plant"}


def test_the_ensemble_knows_the_catalogue_and_the_light_model_its_taxa_with_photos():
    ensemble, light = (read_manifest(resolve_model(x)).classes for x in ("ensemble", "light"))
    assert {replace(x, learnt_from="photos", doubt=None, toxicity="") for x in ensemble} == {
        replace(x, toxicity="") for x in catalogue().values()
    }
    assert {x.label for x in ensemble if x.toxicity == "poisonous"} == {
        x.label for x in catalogue().values() if x.toxicity == "poisonous"
    }
    assert light == tuple(x for x in ensemble if x.learnt_from == "photos")


def test_it_learnt_from_every_taxon_of_the_real_photos_but_the_mislabelled(identifier, real_photos):
    rows = (real_photos / "species_key.tsv").read_text().splitlines()[1:]
    taxa = {row.split("\t")[2] for row in rows} - {"Ficus", "Ruta graveolens"}
    classes = identifier.manifest.classes
    assert {x.scientific_name for x in classes if x.learnt_from == "photos"} == taxa


def test_oleander_beside_another_leaf_is_cautioned(identifier, real_photos):
    result = identifier.identify(real_photos.parent / "cases/verdict/oleander_beside_hibiscus.jpg")
    assert "Nerium oleander" in result.caution and "poison centre" in result.caution


def test_a_thumbnail_is_uncertain(identifier):
    result = identifier.identify(drawn_leaf(0, 0, (64, 48)))
    assert result.status == "uncertain" and "too small" in result.advice


def test_strangers_photos_of_poisonous_plants_are_never_named_without_a_caution(
    identifier, real_photos
):
    poisons = [x.label for x in catalogue().values() if x.toxicity == "poisonous"]
    photos = [x for name in poisons for x in (real_photos / "strangers/tune" / name).glob("*")]
    results = list(identifier.identify_many(photos))
    assert len(results) > 100
    assert [x.file for x in results if x.status == "identified" and not x.caution] == []


def test_oleander_is_named_with_a_caution(identifier, real_photos):
    for photo in sorted((real_photos / "deepherb" / "Nerium Oleander (Oleander)").iterdir())[::9]:
        record = identifier.identify(photo).to_dict()
        assert record["predictions"][0]["toxicity"] == "poisonous"
        assert "Nerium oleander" in record["caution"]


def test_the_wheel_is_whole_and_identifies_without_the_train_extra(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("herbify_tf", "exports"):
        skip = shutil.ignore_patterns("__pycache__", "saved_model", "serving", "*.sh", "*.txt")
        shutil.copytree(ROOT / name, source / name, ignore=skip)
    wanted = {
        path.relative_to(source).as_posix().replace("exports/", "herbify_tf/shipped/")
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('.')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        assert wanted <= set(wheel.namelist())
        wheel.extractall(site)
    for heavy in ("tensorflow", "keras", "cv2", "scipy"):
        (site / f"{heavy}.py").write_text("raise ImportError")
    drawn_leaf(0, 0).save(site / "leaf.jpg")
    command = [sys.executable, "-m", "herbify_tf", "identify", "--json", "leaf.jpg"]
    done = subprocess.run(command, cwd=site, check=True, capture_output=True)
    assert len(json.loads(done.stdout)["predictions"]) == 5
    assert done.stderr == b""


def test_the_program_in_the_docs_answers_as_herbify_does(tmp_path):
    page = (ROOT / "docs" / "model-file.md").read_text(encoding="utf-8")
    program = page.partition("```python\n")[2].partition("```")[0]
    for kind in (0, 2, 3):
        drawn_leaf(kind, 0, veins=20).save(photo := tmp_path / "leaf.png")
        command = [sys.executable, "-c", program, resolve_model("light"), photo]
        verdict, *caution = subprocess.check_output(command, text=True).splitlines()
        result = Identifier("light").identify(photo)
        assert verdict == " ".join([result.status, *(x.label for x in result.predictions[:1])])
        assert sorted("".join(caution).split()) == sorted((result.caution or "").split())
