"""The captions that stand for a plant, or for no plant, in a model that compares photos with text.

They come in groups, one for each way in which a plant is photographed or named. A group's mean
is one vector, and a photo need only be close to one of them.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import filterfalse

from herbify_tf.species.catalogue import catalogue, split_names, table
from herbify_tf.species.facts import Species

Prompts = tuple[str, ...]

GROUPS = 7
DECOY_GROUPS = 2
_PARTS = {
    "habit": ("plant", "plant"),
    "leaves": ("leaves", "leaves"),
    "flowers": ("flowers", "flower"),
    "fruit": ("fruit", "fruit"),
}
_NO_PLANT = (
    "a blank wall", "a plain coloured background", "a floor", "a wooden table", "bare soil",
    "concrete", "stones and gravel", "bricks", "tiles", "a sheet of paper", "a page of text",
    "a screenshot", "a chart", "cloth", "a patterned fabric", "an empty flower pot", "plastic",
    "a metal object", "a blurry photo of nothing", "random noise", "an abstract texture",
    "a dark photo", "the sky", "water", "a person", "a face", "a hand", "a foot", "a shoe",
    "an animal", "a dog", "a cat", "a bird", "an insect", "a vehicle", "a building", "a street",
    "a room", "furniture", "an electronic device", "a household object", "a toy", "a cooked meal",
    "a drink", "a medical image",
)  # fmt: skip
NO_PLANT: tuple[Prompts, ...] = tuple((f"a photo of {thing}.", thing) for thing in _NO_PLANT)
NO_PLANT_GROUPS = len(NO_PLANT)


def class_prompts(species: Species) -> tuple[Prompts, ...]:
    """`GROUPS` groups. A plant that the catalogue lacks has only its names to go on."""
    latin, english = _names(species)
    looks = _appearance().get(latin, {})
    captions = split_names(looks.get("caption_names", ""))[:5] or species.common_names or (latin,)

    def described(part: str) -> Prompts:
        look = looks.get(part)
        return (f"{latin}, {look}", f"{look} of {captions[0]}") if look else ()

    named = (latin, _with_family(species), f"{latin}.jpg", f"image of {latin}")
    leaf = (f"{captions[0]} leaf", f"{captions[:2][-1]} leaves", looks.get("leaves") or latin)
    parts = (
        (f"{latin} {alone}", f"{latin}, {english} {paired}", *described(part))
        for part, (alone, paired) in _PARTS.items()
    )
    return leaf, tuple(f"{x} plant" for x in captions), *parts, described("product") or named


def decoy_prompts(species: Species) -> tuple[Prompts, ...]:
    """`DECOY_GROUPS` groups."""
    latin, english = _names(species)
    return (_with_family(species),), (f"{latin}, {english} leaves",)


def decoys(classes: Sequence[Species]) -> tuple[Species, ...]:
    """The catalogue's and the decoy table's plants that are none of `classes`, nor include one."""
    others = (
        Species(
            row["scientific_name"],
            row["scientific_name"],
            split_names(row["common_name"]),
            row["family"],
        )
        for row in table("decoys.tsv")
    )
    return tuple(filterfalse(overlapping(classes), (*catalogue().values(), *others)))


def overlapping(classes: Sequence[Species]) -> Callable[[Species], bool]:
    """Tells whether a plant is one of `classes`, or the genus of one, or in one that is a genus."""
    names = {name for x in classes for name in (x.label, x.scientific_name) if name}
    taken = names | {name.split()[0] for name in names}
    return lambda other: other.label in taken or other.label.split()[0] in names


def _names(species: Species) -> tuple[str, str]:
    latin = species.scientific_name or species.label
    return latin, (species.common_names or (latin,))[0]


def _with_family(species: Species) -> str:
    latin, _ = _names(species)
    return f"{latin} ({species.family})" if species.family else latin


@cache
def _appearance() -> dict[str, dict[str, str]]:
    return {row["scientific_name"]: row for row in table("appearance.tsv")}
