"""Plants 50 faults in a copy of some class folders, and counts those that `herbify audit` finds.

    python benchmarks/planted_faults.py FOLDER... --out DIR [--seed N] [--cache DIR]

DIR keeps the copy, the audit's report and `others.jsonl`, the findings that were not planted.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from field_pictures import SAMPLES
from markdown_table import print_table
from PIL import Image, ImageEnhance, ImageFilter

from herbify_tf.data.collection import collect
from herbify_tf.imaging.decoding import decode

Fault = tuple[str, set[str], str]
"""Its name, the kinds of finding that would show it, and the file or class that they must name."""
EACH = 5


def copy_classes(sources: list[Path], photos: Path) -> None:
    collection = collect(sources)
    for number, entry in enumerate(collection.entries):
        folder = photos / collection.classes[entry.photo.label].label
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(entry.photo.image, folder / f"{number}.jpg")


def plant(photos: Path, rng: random.Random) -> Iterator[Fault]:
    large = [folder for folder in sorted(photos.iterdir()) if len(list(folder.iterdir())) >= 30]
    rng.shuffle(large)
    yield from class_faults(*large[:4])
    classes = large[4:]
    pool = sorted(file for folder in classes for file in folder.iterdir())
    rng.shuffle(pool)
    spoilers = {
        "blurred": lambda x: x.filter(
            ImageFilter.GaussianBlur(rng.uniform(0.005, 0.015) * max(x.size))
        ),
        "dark": lambda x: ImageEnhance.Brightness(x).enhance(rng.uniform(0.08, 0.25)),
        "tiny": lambda x: x.reduce(max(x.size) // rng.randint(40, 110)),
    }
    for number, sample in enumerate(rng.sample(SAMPLES, EACH)):
        for kind, spoil in spoilers.items():
            spoil(decode(file := pool.pop())).save(file, quality=90)
            yield kind, {kind}, str(file)
        content = (file := pool.pop()).read_bytes()
        file.write_bytes(content[: len(content) * number // 6])
        yield "broken", {"broken"}, str(file)
        file = rng.choice(classes) / f"extra{number}.jpg"
        decode(Path(str(files("skimage.data") / sample))).save(file)
        yield "no plant", {"no_plant"}, str(file)
        shutil.copyfile(file := pool.pop(), copy := file.with_stem(f"{file.stem} copy"))
        yield "exact copy", {"duplicate", "near_duplicate"}, str(copy)
        picture = decode(file := pool.pop()).transpose(rng.choice(list(Image.Transpose)))
        picture.reduce(1 + number % 2).save(copy := file.with_stem(f"{file.stem}b"), quality=70)
        yield "turned or resized copy", {"near_duplicate"}, str(copy)
        for kind, move in (("two_classes", shutil.copyfile), ("wrong_label", shutil.move)):
            file = pool.pop()
            target = rng.choice([x for x in classes if x != file.parent]) / file.name
            move(file, target)
            # A moved photo may have a twin that stayed behind.
            yield kind.replace("_", " "), {kind, "two_classes"}, str(target)
    for folder in rng.sample(classes, 2):
        file = pool.pop()
        file.rename(
            target := (folder if folder != file.parent else classes[0]) / f"moved{file.name}"
        )
        yield "wrong label", {"wrong_label", "two_classes"}, str(target)


def class_faults(small: Path, halved: Path, host: Path, guest: Path) -> Iterator[Fault]:
    for file in sorted(small.iterdir())[6:]:
        file.unlink()
    yield "small class", {"small_class"}, small.name
    (twin := halved.with_name("Local herb")).mkdir()
    for file in sorted(halved.iterdir())[::2]:
        file.rename(twin / file.name)
    yield "one species as two", {"one_species"}, twin.name
    for file in list(guest.iterdir()):
        file.rename(host / file.name)
    yield "two species as one", {"two_species"}, host.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", default="")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True)
    copy_classes(arguments.folders, out / "photos")
    faults = list(plant(out / "photos", random.Random(arguments.seed)))
    flags = ["--json", f"--out={out / 'audit.html'}", f"--cache={arguments.cache}"]
    command = [sys.executable, "-m", "herbify_tf", "audit", str(out / "photos"), *flags]
    findings = list(map(json.loads, subprocess.check_output(command).splitlines()))

    def shows(finding: dict, fault: Fault) -> bool:
        return finding["kind"] in fault[1] and fault[2] in finding["files"] + finding["classes"]

    planted = Counter(fault[0] for fault in faults)
    found = Counter(fault[0] for fault in faults if any(shows(x, fault) for x in findings))
    rows = [[name, str(count), str(found[name])] for name, count in planted.items()]
    totals = ["All", str(planted.total()), str(found.total())]
    print_table("Planted faults", ["", "Planted", "Found"], [*rows, totals])
    others = [x for x in findings if not any(shows(x, fault) for fault in faults)]
    (out / "others.jsonl").write_text("".join(json.dumps(x) + "\n" for x in others))
    kinds = Counter(finding["kind"] for finding in others)
    print_table("Other findings", ["", "Findings"], [[k, str(n)] for k, n in kinds.items()])


if __name__ == "__main__":
    main()
