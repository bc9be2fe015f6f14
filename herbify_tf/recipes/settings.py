"""Everything that a recipe can set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from herbify_tf.base.errors import HerbifyError

OPTIMIZERS = ["adamw", "adam", "adamax", "rmsprop", "sgd"]
NAMES = "names"
"""The head that starts from the text of each class's names."""
LARGE_SIZE = 256
_SINCE_FORMAT_1: dict[str, Any] = {
    "light_vit": "dinov2_small",
    "light_size": 224,
    "light_tokens": 128,
    "large_vit": "",
    "catalogue": False,
    "clip_norm": 2.0,
}


def _setting(meaning: str, **limits: object) -> Any:
    return field(metadata={"help": meaning, **limits})


def _tuned(whose: str) -> Any:
    return _setting(f"How many of {whose} last stages train; -1 for all.", lower_bound=-1)


def _epochs(whose: str) -> Any:
    return _setting(f"Epochs of {whose} training.", lower_bound=1)


def _optimizer(whose: str) -> Any:
    return _setting(f"The optimiser of {whose} training; sgd has momentum.", enum_values=OPTIMIZERS)


def _amount(meaning: str) -> Any:
    return _setting(meaning, lower_bound=0)


def _share(meaning: str) -> Any:
    return _setting(meaning, lower_bound=0, upper_bound=0.99)


@dataclass(frozen=True)
class Optimisation:
    epochs: int
    optimizer: str
    learning_rate: float
    weight_decay: float


@dataclass(frozen=True)
class Member:
    """All that decides one member's shape and its own training."""

    kind: str
    backbone: str
    size: int
    tuned: int
    pooling: str | int
    """A CNN's neck, or the number of tokens that a ViT keeps."""
    optimisation: Optimisation


@dataclass(frozen=True)
class Recipe:
    framing: str = _setting("Crop to the plant, or not.", enum_values=["plant", "whole"])
    preparation: list[str] = _setting("Steps that each photo goes through before the model.")
    measures: bool = _setting("Give the head the leaf's geometry, LBP and HOG as well.")
    augmentation: str = _setting("How crops vary.", enum_values=["field", "photometric", "turns"])
    views: int = _setting("Crops of each training photo; all but one augmented.", lower_bound=1)
    extra_views: int = _amount("More crops, seen only by members that train.")
    epoch_views: int = _setting("Crops of each photo in a member's epoch.", lower_bound=1)
    weights: str = _setting("A folder of pretrained weights, or `random`; else they download.")

    cnn: list[str] = _setting("The CNN members: names of backbones, or keras-hub presets.")
    cnn_size: int = _setting("The CNNs' input, in pixels.", lower_bound=32, upper_bound=448)
    cnn_neck: str = _setting("How a CNN's feature map becomes one vector.")
    cnn_tuned: int = _tuned("a CNN's")
    cnn_epochs: int = _epochs("a CNN's")
    cnn_optimizer: str = _optimizer("a CNN's")
    cnn_learning_rate: float = _amount("The CNNs' peak learning rate.")
    cnn_weight_decay: float = _amount("The CNNs' weight decay.")
    imitation: float = _amount("Weight of a CNN's copying of the ViT; 0 for no teacher.")

    vit: list[str] = _setting("The ViT members: names of backbones, or keras-hub presets.")
    vit_size: int = _setting("The ViTs' input, in pixels.", lower_bound=28, upper_bound=448)
    vit_tokens: int = _amount("Tokens that SigLIP merges to, or that DINOv2 looks at; 0 for all.")
    vit_tuned: int = _tuned("a ViT's")
    vit_epochs: int = _epochs("a ViT's")
    vit_optimizer: str = _optimizer("a ViT's")
    vit_learning_rate: float = _amount("The ViTs' peak learning rate.")
    vit_weight_decay: float = _amount("The ViTs' weight decay.")

    head: str = _setting("The network on the members' features.")
    head_epochs: int = _epochs("a head's")
    head_optimizer: str = _optimizer("a head's")
    head_learning_rate: float = _amount("The heads' peak learning rate.")
    head_weight_decay: float = _amount("The heads' weight decay.")
    head_batch_size: int = _setting("Crops in each step of a head's training.", lower_bound=1)
    dropout: float = _share("Dropout in the heads.")
    branch_dropout: float = _share("How often the fusion head trains without the CNN.")

    batch_size: int = _setting("Crops in each step of a member's training.", lower_bound=1)
    probe_first: bool = _setting("Fit a member's head on its frozen features before it trains.")
    annealing: bool = _setting("Warm the learning rate up, then lower it along a cosine.")
    learning_rate_decay: float = _amount("Without annealing, the rate's inverse-time decay.")
    clip_norm: float = _amount("The largest global norm of the gradients; 0 for no clipping.")
    smoothing: float = _share("Label smoothing.")
    balance: bool = _setting("Draw photos of small classes and small shoots more often.")
    light: bool = _setting("Also make the light model, from --light_vit or else the first CNN.")
    light_vit: str = _setting("Under --head=names, the light model's frozen ViT.")
    light_size: int = _setting("Its input, in pixels.", lower_bound=28, upper_bound=448)
    light_tokens: int = _amount("The tokens that it keeps; 0 for all.")
    large_vit: str = _setting("A larger SigLIP, to make a third model, `large`, with.")
    catalogue: bool = _setting("Also know the catalogue's other taxa, by their names alone.")

    vote: str = _setting("Train nothing; let --voters vote.", enum_values=["no", "hard", "soft"])
    voters: list[str] = _setting("The finished runs that vote.")

    def __post_init__(self) -> None:
        pooled = self.cnn_neck in ("plant", "mean")
        for wrong, cause in (
            (not self._ensemble, "name a backbone in --cnn or --vit"),
            (self.imitation and self.cnn and not self.vit, "--imitation needs a --vit"),
            (
                self.light and not ("light_vit" in self.members or (self.cnn and pooled)),
                "--light needs a pooled CNN; add --nolight",
            ),
            (
                self.head == NAMES and not self.vit,
                f"--head={NAMES} needs a --vit; add --head=fusion",
            ),
            (
                (self.large_vit or self.catalogue) and self.head != NAMES,
                f"--large_vit and --catalogue need --head={NAMES}",
            ),
            (self.measures and self.framing != "whole", "--measures needs --framing=whole"),
            (self.voters and self.vote == "no", "--voters needs --recipe=vote_soft or vote_hard"),
        ):
            if wrong:
                raise HerbifyError(cause)

    @classmethod
    def from_record(cls, settings: Mapping[str, Any]) -> Recipe:
        """A stored recipe. One of format 1 lacks the settings that came after it."""
        return cls(**_SINCE_FORMAT_1 | dict(settings))

    def optimisation(self, whose: str) -> Optimisation:
        names = ("epochs", "optimizer", "learning_rate", "weight_decay")
        return Optimisation(*(getattr(self, f"{whose}_{name}") for name in names))

    @property
    def cnn_teacher(self) -> str:
        """The member that a CNN imitates. DINOv2 tells leaves apart better than SigLIP does."""
        return "light_vit" if "light_vit" in self.members else "vit"

    @property
    def variants(self) -> dict[str, list[str]]:
        """The members of each model that a run exports."""
        ensemble = list(self._ensemble)
        variants = {"ensemble": ensemble}
        if self.light:
            variants["light"] = ["light_vit" if "light_vit" in self.members else "cnn"]
        if self.large_vit:
            variants["large"] = ["large_vit", *(x for x in ensemble if x.startswith("cnn"))]
        return variants

    @property
    def members(self) -> dict[str, Member]:
        frozen = partial(Member, "vit", tuned=0, optimisation=self.optimisation("vit"))
        members = self._ensemble
        if self.light and self.light_vit and self.head == NAMES:
            members["light_vit"] = frozen(
                self.light_vit, self.light_size, pooling=self.light_tokens
            )
        if self.large_vit:
            members["large_vit"] = frozen(self.large_vit, LARGE_SIZE, pooling=0)
        return members

    @property
    def _ensemble(self) -> dict[str, Member]:
        """Named vit, vit_2, ..., cnn, cnn_2, ...: the order in which they train."""
        kinds: tuple[tuple[str, list[str], int, int, str | int], ...] = (
            ("vit", self.vit, self.vit_size, self.vit_tuned, self.vit_tokens),
            ("cnn", self.cnn, self.cnn_size, self.cnn_tuned, self.cnn_neck),
        )
        return {
            f"{kind}_{number + 1}" if number else kind: Member(
                kind, backbone, size, tuned, pooling, self.optimisation(kind)
            )
            for kind, backbones, size, tuned, pooling in kinds
            for number, backbone in enumerate(backbones)
        }
