"""Handcrafted features of a leaf on white: its geometry, local binary patterns and HOG."""

import cv2
import numpy as np
from skimage.feature import hog, local_binary_pattern
from skimage.measure import regionprops

NEIGHBOURS, PATTERNS = 8, 59
HOG_SIDE, HOG_CELL = 128, 16
WIDTH = 6 + PATTERNS + 7 * 7 * 36


def measures(rgb: np.ndarray) -> np.ndarray:
    """float32 [WIDTH]."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    leaf = grey < 245
    patterns = local_binary_pattern(grey, NEIGHBOURS, 1, "nri_uniform")[leaf].astype(int)
    texture = np.bincount(patterns, minlength=PATTERNS) / max(len(patterns), 1)
    small = cv2.resize(grey, (HOG_SIDE, HOG_SIDE), interpolation=cv2.INTER_AREA)
    edges = hog(small, pixels_per_cell=(HOG_CELL, HOG_CELL), cells_per_block=(2, 2))
    return np.concatenate([_geometry(leaf), texture, edges]).astype(np.float32)


def _geometry(leaf: np.ndarray) -> np.ndarray:
    """Area, perimeter, both axes, orientation and shape ratio; lengths are in photo sides."""
    if not leaf.any():
        return np.zeros(6)
    (region,) = regionprops(leaf.astype(np.uint8))
    lengths = np.array([region.perimeter, region.axis_major_length, region.axis_minor_length])
    return np.r_[leaf.mean(), lengths / len(leaf), np.tanh(region.orientation), region.extent]
