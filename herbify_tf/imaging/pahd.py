"""PAHD, the Herbify paper's colour-based leaf cut-out, and a check that it kept the leaf."""

from dataclasses import dataclass

import cv2
import numpy as np

from herbify_tf.imaging.pahd_check import find_problem

# The paper writes degrees, but 35 to 85 is green only on OpenCV's hue scale of 0 to 179.
LOWEST_GREEN = (35, 40, 50)
HIGHEST_GREEN = (85, 255, 255)


@dataclass(frozen=True)
class Segmentation:
    """The stages of the paper's figure 2, each the size of the photo."""

    photo: np.ndarray
    hsv: np.ndarray
    green: np.ndarray
    dilated: np.ndarray
    contours: tuple[np.ndarray, ...]
    mask: np.ndarray
    """True inside the largest contour."""
    problem: str | None
    """Why the mask is probably not one whole leaf; None when the check trusts it."""

    @property
    def on_black(self) -> np.ndarray:
        return self._on(0)

    @property
    def on_white(self) -> np.ndarray:
        return self._on(255)

    def _on(self, grey: int) -> np.ndarray:
        return cv2.copyTo(self.photo, self.mask.view(np.uint8), np.full_like(self.photo, grey))


def segment(rgb: np.ndarray) -> Segmentation:
    """Cuts the largest green region out of a uint8 [H, W, 3] photo."""
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    green = cv2.inRange(hsv, np.array(LOWEST_GREEN), np.array(HIGHEST_GREEN))
    dilated = cv2.dilate(green, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(dilated, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros_like(green)
    if contours:
        cv2.drawContours(mask, [max(contours, key=cv2.contourArea)], -1, 255, cv2.FILLED)
    problem = find_problem(rgb, green, mask)
    return Segmentation(rgb, hsv, green > 0, dilated > 0, tuple(contours), mask > 0, problem)
