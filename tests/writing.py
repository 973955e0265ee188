"""Pages written with the bundled test digits."""

from functools import cache

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from support import digits

from kb import Recognizer
from kb.image.crops import single_crops

HEIGHT = 60
recognizer = cache(Recognizer.load)


def read(image, **options):
    return recognizer().read(image, **options)


@cache
def clear_digits():
    """Of each digit, the plainest that is tall and in one piece. It is pages that are on test here."""
    images, labels = digits("test")
    crops = single_crops(images)
    scores = np.sort(recognizer().decide(crops).looks[0].scores, axis=1)
    found = {}
    for index in np.argsort(scores[:, -2] - scores[:, -1]):
        pixels = crops[index].pixels
        if (
            len(pixels) == 22
            and pixels.shape[1] < 19
            and cv2.connectedComponents((pixels > 127).view(np.uint8))[0] == 2
        ):
            found.setdefault(labels[index], pixels)
    return found


def write(ink, text, x, baseline, height=HEIGHT, gap=8):
    """Bright ink, from x rightwards. Returns where it ends."""
    pen = max(2, height // 12)
    for character in text:
        if character.isdigit():
            glyph = clear_digits()[character]
            glyph = cv2.resize(glyph, None, fx=height / 22, fy=height / 22, interpolation=cv2.INTER_CUBIC)
            window = ink[baseline - len(glyph) : baseline, x : x + glyph.shape[1]]
            np.maximum(window, glyph, out=window)
            x += glyph.shape[1] + gap
        elif character == "-":
            cv2.line(ink, (x, baseline - height // 2), (x + height // 2, baseline - height // 2), 255, pen)
            x += height // 2 + 2 * gap
        elif character in ".,":
            tail = (x, baseline + 2 * pen) if character == "," else (x + pen, baseline - pen)
            cv2.line(ink, (x + pen, baseline - pen), tail, 255, pen + 2 * (character == "."))
            x += 2 * pen + gap
        else:
            x += 2 * height
    return x


def written(text, size=(300, 700), **options):
    """Bright ink. Newlines part the lines."""
    ink = np.zeros(size, np.uint8)
    for number, line in enumerate(text.split("\n"), 1):
        write(ink, line, 60, 100 * number, **options)
    return ink


def printed(text, size=32, face=None, margin=20):
    """Bright ink, in one of matplotlib's DejaVu faces or else in Pillow's own, which no model has learned."""
    path = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVu{face}.ttf"
    font, image = (
        ImageFont.truetype(path, size) if face else ImageFont.load_default(size),
        Image.new("L", (1500, 600)),
    )
    ImageDraw.Draw(image).multiline_text((20, 20), text, 255, font, spacing=size // 2)
    return np.pad(np.asarray(image.crop(image.getbbox())), margin)


def on_paper(ink, shade=(150, 240), grain=3):
    light = np.linspace(*shade, ink.shape[1]) * (1 - 0.75 * ink / 255)
    return (light + np.random.default_rng(0).normal(0, grain, ink.shape)).clip(0, 255).astype(np.uint8)


def turned_by(image, degrees):
    height, width = image.shape
    return cv2.warpAffine(
        image, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height)
    )
