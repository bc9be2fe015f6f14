"""Every network of a trained model, and the folder that stores them."""

from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path

import keras

from herbify_tf.errors import HerbifyError
from herbify_tf.imaging import measuring
from herbify_tf.imaging.preparing import PICTURE_STEPS
from herbify_tf.models.backbones import RANDOM
from herbify_tf.models.cropping import INPUT_SIZE, crop_size
from herbify_tf.models.familiarity import Familiarity
from herbify_tf.models.heads import build_head
from herbify_tf.models.locator import build_locator
from herbify_tf.models.members import build_member
from herbify_tf.models.verdict import Thresholds
from herbify_tf.models.weights import load_trained, save_trained
from herbify_tf.recipes import Recipe
from herbify_tf.runtime import litert
from herbify_tf.species.facts import Species
from herbify_tf.whole_files import read_json, write_json

FORMAT = 1
SHIPPED = Path(str(files("herbify_tf.shipped") / "weights"))
RECORD = "model.json"
MEASURES = "measures"


@dataclass
class Trained:
    """What any model has, whether it is made of networks or of other models' votes."""

    recipe: Recipe
    classes: tuple[Species, ...]
    thresholds: dict[str, Thresholds] = field(default_factory=dict)
    """Keyed by the model's variants."""
    precision: dict[str, str] = field(default_factory=dict)
    """For each variant, the lowest precision that kept its validation score."""

    @property
    def poisonous(self) -> tuple[bool, ...]:
        return tuple(species.toxicity == "poisonous" for species in self.classes)

    def save(self, folder: Path) -> None:
        """The record goes last: a folder without it is not a model."""
        self._save_parts(folder)
        self.save_record(folder)

    def save_record(self, folder: Path) -> None:
        write_json(folder / RECORD, {"format": FORMAT, **asdict(self)})

    def _save_parts(self, folder: Path) -> None:
        raise NotImplementedError

    def _load_parts(self, folder: Path) -> None:
        raise NotImplementedError


@dataclass
class Networks(Trained):
    def __post_init__(self) -> None:
        recipe, count = self.recipe, len(self.classes)
        if unknown := [step for step in recipe.preparation if step not in PICTURE_STEPS]:
            raise HerbifyError(f"--preparation={unknown[0]} is not in {', '.join(PICTURE_STEPS)}")
        self.locator = None
        # A lone ViT gets the same views as in an ensemble, which can then reuse its training.
        sizes = [recipe.cnn_size, *(member.size for member in recipe.members.values())]
        self.input_size = self.view_size = max(sizes)
        if recipe.framing == "plant":
            self.locator = build_locator("" if recipe.weights == RANDOM else recipe.weights)
            self.input_size, self.view_size = INPUT_SIZE, crop_size(self.view_size)
        self.members = {
            name: build_member(name, member, recipe.weights)
            for name, member in recipe.members.items()
        }
        self.widths = {name: x.output["features"].shape[-1] for name, x in self.members.items()}
        if recipe.measures:
            self.widths[MEASURES] = measuring.WIDTH
        self.heads = {"ensemble": build_head(recipe.head, self.widths, count, recipe)}
        if recipe.light:
            self.heads["light"] = build_head("linear", {"cnn": self.widths["cnn"]}, count, recipe)
        self.familiarity = {
            variant: Familiarity(self.widths[self.witness(variant)], count)
            for variant in self.heads
        }

    def witness(self, variant: str) -> str:
        """The member whose features say how familiar a photo is: a ViT, if the variant has one."""
        return next(name for name in self.members if name in self.heads[variant].input)

    def _parts(self) -> dict[str, keras.Layer]:
        return {
            **({"locator": self.locator} if self.locator else {}),
            **self.members,
            **{f"{variant}_head": head for variant, head in self.heads.items()},
            **{f"{variant}_prototypes": layer for variant, layer in self.familiarity.items()},
        }

    def _save_parts(self, folder: Path) -> None:
        for name, part in self._parts().items():
            save_trained(part, folder / f"{name}.npz")

    def _load_parts(self, folder: Path) -> None:
        for name, part in self._parts().items():
            load_trained(part, folder / f"{name}.npz")


@dataclass
class Vote(Trained):
    """Holds a copy of each voter, so that it outlives their runs."""

    def __post_init__(self) -> None:
        self.voters: list[Trained] = []

    def _save_parts(self, folder: Path) -> None:
        for number, voter in enumerate(self.voters):
            voter.save(folder / f"voter_{number + 1}")

    def _load_parts(self, folder: Path) -> None:
        self.voters = [load(folder / f"voter_{n + 1}") for n in range(len(self.recipe.voters))]


def load(folder: Path) -> Trained:
    record = read_json(folder / RECORD, FORMAT)
    recipe = Recipe(**record["recipe"])
    model = (Vote if recipe.voters else Networks)(
        recipe,
        tuple(Species.from_dict(entry) for entry in record["classes"]),
        {variant: Thresholds(**values) for variant, values in record["thresholds"].items()},
        record["precision"],
    )
    model._load_parts(folder)
    return model


def weights_folder(model: str) -> Path:
    """The stored networks meant by a shipped model's name or a run folder."""
    folder = SHIPPED if model in litert.SHIPPED else Path(model).expanduser() / "weights"
    if not (folder / RECORD).is_file():
        raise HerbifyError(f"{model}: no trained weights; give ensemble, light or a finished run")
    return folder
