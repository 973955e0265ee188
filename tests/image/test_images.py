"""The same writing reads the same, however it was saved."""

import numpy as np
import pytest
from PIL import Image
from pillow_heif import from_pillow
from writing import on_paper, read, recognizer, written

from kb import KbError
from kb.image import images

TEXT = "3.14 -27\n5068"


@pytest.fixture(scope="module")
def ink():
    return written(TEXT)


def save(image, path):
    """The package has no HEIC encoder, and must decode without the help of the tests' one."""
    if path.suffix.lower() == ".heic":
        from_pillow(image).save(path)
    else:
        image.save(path)


def tinted(ink, pen, paper):
    share = ink[..., None] / 255
    return Image.fromarray((share * pen + (1 - share) * paper).astype(np.uint8))


def transparent(ink, level):
    image = Image.new("RGBA", ink.shape[::-1], (level, level, level, 0))
    image.putalpha(Image.fromarray(ink))
    return image


FORMS = {
    "bright.png": Image.fromarray,
    "dark.PNG": lambda ink: Image.fromarray(255 - ink),
    "blue.JPG": lambda ink: tinted(ink, [20, 40, 200], [240, 235, 220]),
    "phone.HEIC": lambda ink: tinted(ink, [20, 40, 200], [240, 235, 220]),
    "phone.avif": lambda ink: tinted(ink, [20, 40, 200], [240, 235, 220]),
    "scan.jp2": lambda ink: Image.fromarray(255 - ink),
    "chalk.webp": lambda ink: tinted(ink, [230, 230, 200], [30, 70, 40]),
    "cmyk.jpg": lambda ink: tinted(ink, [0, 0, 0], [255, 255, 255]).convert("CMYK"),
    "palette.gif": lambda ink: tinted(ink, [200, 0, 0], [255, 255, 255]).convert("P"),
    "one-bit.bmp": lambda ink: Image.fromarray(ink < 128),
    "sixteen-bit.tiff": lambda ink: Image.fromarray((255 - ink).astype(np.uint16) * 257),
    "dark-on-clear.png": lambda ink: transparent(ink, 0),
    "light-on-clear.webp": lambda ink: transparent(ink, 255),
    "shadow.jpg": lambda ink: Image.fromarray(on_paper(ink, shade=(90, 240))),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_text_and_places(tmp_path, ink, name):
    save(FORMS[name](ink), tmp_path / name)
    reading = read(tmp_path / name)
    assert reading.text == TEXT
    assert np.allclose(
        [glyph.box for glyph in reading.glyphs], [glyph.box for glyph in read(ink).glyphs], atol=4
    )
    save(FORMS[name](written("7", (140, 160))), tmp_path / name)
    assert read(tmp_path / name, single=True).text == "7"


@pytest.mark.parametrize("factor", [0.3, 9])
def test_size_does_not_matter(ink, factor):
    image = Image.fromarray(on_paper(ink)).resize([round(factor * side) for side in ink.shape[::-1]])
    reading = read(np.asarray(image))
    assert reading.text == TEXT
    assert np.allclose(np.divide(reading.glyphs[-1].box, factor), read(ink).glyphs[-1].box, atol=6)


def test_exif_rotation(tmp_path, ink):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(255 - ink).convert("RGB").rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif)
    reading = read(tmp_path / "turned.jpg")
    assert (reading.text, reading.turned) == (TEXT, 0)
    assert np.allclose(reading.glyphs[0].box, read(ink).glyphs[0].box, atol=3)


@pytest.mark.parametrize("name", ["pages.tif", "pages.PDF"])
def test_each_page_of_a_document_is_read_up_to_a_limit(tmp_path, monkeypatch, name):
    first, *others = (Image.fromarray(255 - written(text)) for text in ("42", "", "730"))
    first.save(tmp_path / name, save_all=True, append_images=others)
    assert [(each.page, each.text) for each in recognizer().read_all([tmp_path])] == [
        (1, "42"),
        (2, ""),
        (3, "730"),
    ]
    monkeypatch.setattr(images, "MOST_PAGES", 2)
    with pytest.raises(KbError, match="has 3 pages, past the limit of 2"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["cut.png", "cut.heic", "cut.pdf"])
def test_a_truncated_file_is_named(tmp_path, ink, name):
    save(Image.fromarray(on_paper(ink)), path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(KbError, match=name):
        read(path)


def test_an_image_past_the_limit_is_refused_by_name(tmp_path, monkeypatch, ink):
    monkeypatch.setattr(images, "MOST_PIXELS", 700)
    Image.fromarray(ink).save(tmp_path / "large.png")
    with pytest.raises(KbError, match=r"large\.png is past the limit"):
        read(tmp_path / "large.png")


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((0, 4)), np.full((4, 4), np.nan), np.array([["a"]])])
def test_an_array_that_is_no_image_is_refused(array):
    with pytest.raises(KbError, match="must be"):
        read(array)
