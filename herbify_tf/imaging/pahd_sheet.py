"""One picture of PAHD's eight stages, as in figure 2 of the paper."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from herbify_tf.imaging.pahd import Segmentation

_TILE, _COLUMNS, _CAPTION = 320, 4, 26


def stage_sheet(stages: Segmentation) -> Image.Image:
    outlined = stages.photo.copy()
    cv2.drawContours(outlined, stages.contours, -1, (255, 0, 255), 1 + max(outlined.shape) // 400)
    panels = {
        "A  photo": stages.photo,
        "B  hue, saturation, value": stages.hsv,
        "C  green": stages.green * np.uint8(255),
        "D  dilated": stages.dilated * np.uint8(255),
        "E  contours": outlined,
        "F  largest contour": stages.mask * np.uint8(255),
        "G  on black": stages.on_black,
        "H  on white": stages.on_white,
    }
    row = _CAPTION + _TILE
    sheet = Image.new("RGB", (_COLUMNS * _TILE, 2 * row + _CAPTION), "lightgrey")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for index, (caption, pixels) in enumerate(panels.items()):
        x, y = index % _COLUMNS * _TILE + 4, index // _COLUMNS * row
        pen.text((x, y + 4), caption, "black", font)
        tile = Image.fromarray(pixels)
        tile.thumbnail((_TILE - 8, _TILE), Image.Resampling.BOX, reducing_gap=1)
        sheet.paste(tile, (x, y + _CAPTION))
    verdict = f"Rejected: {stages.problem}." if stages.problem else "Accepted."
    pen.text((4, 2 * row + 4), verdict, "darkred" if stages.problem else "black", font)
    return sheet
