"""What each ingredient of a run adds, on its test photos. Prints Markdown.

    python benchmarks/ingredients.py RUN [--cache DIR]

Every row is the same ridge classifier on other features, fitted to the run's training photos from
the field. Nothing is chosen by these scores.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from markdown_table import print_table
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler, normalize

from herbify_tf.data.cache import Cache
from herbify_tf.models.members import build_member
from herbify_tf.models.networks import load
from herbify_tf.training.examples import Picture, Viewer
from herbify_tf.training.features import member_features
from herbify_tf.training.learning import viewer_for
from herbify_tf.training.run_folder import read_plan
from herbify_tf.training.views import Framer

SOURCES = {"Leaves": "dimpsar_leaf/", "Whole plants": "dimpsar_plant/"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run", type=Path)
    parser.add_argument("--cache")
    arguments = parser.parse_args()
    cache, networks = Cache(arguments.cache), load(arguments.run / "weights")
    dataset = read_plan(arguments.run).dataset(cache)
    train, test = (
        [photo for photo in side if photo.key.startswith(tuple(SOURCES.values()))]
        for side in (dataset.train, dataset.test)
    )
    pictures = [Picture.of(photo) for photo in train + test]
    whole, cropped = Viewer(Framer(None, 224, 224), cache), viewer_for(networks, cache)

    def features(viewer: Viewer, name: str, **untrained: object) -> np.ndarray:
        viewer.frame(pictures)
        member = networks.members[name]
        if untrained:
            member = build_member(name, replace(networks.recipe.members[name], **untrained))
        return member_features(member, list(map(viewer.key, pictures)), cache).astype(np.float32)

    def row(title: str, *parts: np.ndarray) -> list[str]:
        scaled = (StandardScaler().fit(x[: len(train)]).transform(x) for x in parts)
        x = np.hstack(list(map(normalize, scaled)))
        probe = RidgeClassifier(0.3).fit(x[: len(train)], [photo.label for photo in train])
        right = probe.predict(x[len(train) :]) == [photo.label for photo in test]
        among = [[photo.key.startswith(source) for photo in test] for source in SOURCES.values()]
        return [title, *(f"{right[rows].mean():.1%}" for rows in (slice(None), *among))]

    vit, cnn = features(cropped, "vit"), features(cropped, "cnn")
    last = vit[:, vit.shape[1] // 2 :]
    rows = [
        row(
            "DINOv2-S's class token, whole photo, 168 px",
            features(whole, "vit", size=168, pooling=0),
        ),
        row("+ crop, and 128 plant patches at 224 px", last[:, : last.shape[1] // 3]),
        row("+ mean of the patches over the plant", last[:, : 2 * last.shape[1] // 3]),
        row("+ their spread, and an earlier block", vit),
        row("+ the fine-tuned CNN beside it", vit, cnn),
        row("MobileNetV3-L, frozen, whole photo", features(whole, "cnn", pooling="mean")),
        row("+ crop", features(cropped, "cnn", pooling="mean")),
        row("+ pooling over the plant", features(cropped, "cnn", pooling="plant")),
        row("+ fine-tuning on augmented views, taught by the ViT", cnn),
    ]
    print_table(f"Top-1 on {len(test)} photos", ["Features", "All", *SOURCES], rows)


if __name__ == "__main__":
    main()
