"""What calibration aims for, and the rules by which both kinds of head choose a threshold."""

import math
from dataclasses import dataclass, replace

import numpy as np

LOWEST_BAR = 0.6
"""A probability clear of a tie between two classes."""
USUAL_PRECISION = 0.98
"""The precision that goes with the usual shares of unlisted plants."""
_FEW_CLASSES, _MANY_CLASSES = 20, 60


@dataclass(frozen=True)
class Aims:
    """The largest shares allowed."""

    wrong: float
    """Of `identified` answers."""
    unlisted: float = 0.02
    """Of other people's photos of unlisted plants, called `identified`."""
    hidden: float = 0.05
    """Of photos whose class is hidden or held out, called `identified`."""
    wrong_if_near: float = 0.2
    """Of other people's photos that are `identified` by their likeness to the training photos."""
    wrong_group: float = 0.05
    needless_cautions: float = 0.14
    """Of photos of plants that are not known to be poisonous."""

    def adjusted(self, precision: float | None, voters: int = 1) -> Aims:
        """For the precision that a user asked for. Voters share what one model may let through."""
        scale = (1 - (precision or USUAL_PRECISION)) / (1 - USUAL_PRECISION) / voters
        return replace(
            self,
            wrong=1 - precision if precision else self.wrong,
            unlisted=min(scale * self.unlisted, 0.5),
            hidden=min(scale * self.hidden, 0.5),
        )


def reach_of_other_plants(classes: int, aims: Aims) -> float:
    """The similarity that few untaught plants pass, as a share of a taught plant's usual one.

    Hiding a class cannot show this when there are only a few: the rest are unlike it, and the
    features are centred between them. It was measured on whole plants held out of models of two
    to twelve species, where a tenth more halves the share that passes.
    """
    return (0.87 + 0.1 * math.log2(0.05 / aims.hidden)) * fewness(classes)


def fewness(classes: int) -> float:
    """From 1 to 0, as the classes become enough to stand in for all other plants."""
    return float(np.interp(classes, (_FEW_CLASSES, _MANY_CLASSES), (1, 0)))


def choose_probability(
    tops: np.ndarray, wrong: np.ndarray, most_wrong: float, lowest: float = LOWEST_BAR
) -> float:
    """The lowest bar above which few enough of the photos are wrong."""
    for bar in np.sort(np.r_[lowest, tops[wrong & (tops > lowest)]]):
        if wrong[tops > bar].sum() <= most_wrong * np.sum(tops > bar):
            break
    return float(bar)


def passed_by(scores: np.ndarray, share: float) -> float:
    """The bar that at most this share of the scores are above."""
    return float(np.quantile(scores, 1 - share, method="higher")) if len(scores) else 0.0
