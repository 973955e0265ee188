"""Files as scanners, phones, fax machines and form fillers write them."""

import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin
from pillow_heif import from_pillow
from writing import on_paper, read, recognizer, write, written

from kb.image.images import image_files_in, load_pages

FILLED_IN = b"""%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]/DR<</Font<</F 5 0 R>>>>>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 288 144]/Annots[4 0 R]>> endobj
4 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(sum)/V(3850)/F 4/Rect[30 50 250 90]/DA(/F 22 Tf 0 g)>> endobj
5 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>
"""
A4 = (7016, 4961)
"""At 600 dots an inch."""


def page(text):
    return Image.fromarray(255 - written(text))


def texts(path):
    return [(reading.page, reading.text) for reading in recognizer().read_all([path])]


def test_a_folder_is_read_by_content_and_the_rest_is_reported(tmp_path):
    formats = {"a.jfif": "JPEG", "b.ppm": "PPM", "c.avif": "AVIF", "d": "PNG", "e.jpg_large": "JPEG"}
    for name, form in (formats | {".hidden.png": "PNG", "a.overlay.png": "PNG", "z.eps": "EPS"}).items():
        page("42").save(tmp_path / name, form)
    (tmp_path / "notes.txt").write_text("BMW, 42")
    (tmp_path / "loop").symlink_to(tmp_path)
    skipped = []
    assert [path.name for path in image_files_in(tmp_path, skipped.append)] == list(formats)
    assert [path.name for path in skipped] == [".hidden.png", "loop", "notes.txt", "z.eps"]
    assert texts(tmp_path) == [(1, "42")] * 5


@pytest.mark.parametrize("name", ["turned.png", "turned.tif"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_applied_as_pillow_applies_it(tmp_path, name, orientation):
    image = Image.fromarray(np.arange(12, dtype=np.uint8).reshape(3, 4))
    image.getexif()[ExifTags.Base.Orientation] = orientation
    image.save(tmp_path / name, exif=image.getexif())
    assert np.array_equal(next(load_pages(tmp_path / name)), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("name", ["odd.jpg", "odd.png", "odd.webp"])
def test_odd_or_damaged_exif_does_not_spoil_the_pixels(tmp_path, name):
    # The second tag, ResolutionUnit, is a long where a short belongs.
    tags = struct.pack("<IH" + "HHII" * 2 + "I", 8, 2, 274, 3, 1, 6, 296, 4, 1, 70000, 0)
    page("357").rotate(90, expand=True).save(tmp_path / name, exif=b"Exif\0\0II*\0" + tags)
    reading = read(tmp_path / name)
    assert (reading.text, reading.turned) == ("357", 0)
    page("357").save(tmp_path / name, exif=b"Exif\0\0nonsense")
    assert read(tmp_path / name).text == "357"


def test_a_tiffs_thumbnails_are_not_pages(tmp_path):
    small = page("42").reduce(4)
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as file:
        for image, tags in ((small, {254: 1}), (page("42"), {254: 2}), (small, {255: 2}), (page("730"), {})):
            image.save(file, "TIFF", tiffinfo=tags)
            file.newFrame()
    assert texts(tmp_path / "scan.tif") == [(1, "42"), (2, "730")]


def test_each_image_of_a_heic_is_a_page(tmp_path):
    several = from_pillow(page("42").convert("RGB"))
    several.add_from_pillow(page("730").crop((0, 0, 400, 200)).convert("RGB"))
    several.save(tmp_path / "burst.heic", primary_index=1)
    assert texts(tmp_path / "burst.heic") == [(1, "42"), (2, "730")]


@pytest.mark.parametrize(
    ("name", "dots"), [("fax.tif", (204, 98)), ("fax.png", (204, 98)), ("superfine.tif", (204, 391))]
)
def test_oblong_pixels_are_squared_and_boxes_stay_the_files(tmp_path, name, dots):
    whole, down = page("2035 68"), dots[1] / dots[0]
    fax = whole.resize((700, round(300 * down))).convert("1", dither=Image.Dither.NONE)
    fax.save(tmp_path / name, dpi=dots)
    (pixels,), reading = load_pages(tmp_path / name), read(tmp_path / name)
    assert pixels.shape[1] / len(pixels) == pytest.approx(700 / 300, rel=0.01)
    assert (reading.text, reading.size, reading.image.shape[::-1]) == ("2035 68", fax.size, fax.size)
    expected = np.multiply(read(np.asarray(whole)).numbers[1].box, (1, down, 1, down))
    assert np.allclose(reading.numbers[1].box, expected, atol=5)
    assert reading.numbers[0].glyphs[0] is reading.glyphs[0]


def test_a_pdfs_fields_are_drawn_by_many_threads_at_once(tmp_path):
    (path := tmp_path / "form.pdf").write_bytes(FILLED_IN)
    assert read(path).text == "3850"
    with ThreadPoolExecutor(8) as pool:
        drawings = set(pool.map(lambda _: next(load_pages(path)).tobytes(), range(100)))
    assert drawings == {read(path).image.tobytes()}


@pytest.mark.parametrize("kind", ["clean", "grainy", "corners", "heading", "sideways", "pdf"])
def test_small_writing_on_a_fine_scan_is_found(tmp_path, kind):
    ink, text = np.zeros(A4, np.uint8), "20358"
    write(ink, text, 900, 1200, height=22, gap=4)
    if kind == "corners":
        write(ink, "746", 4500, 6700, height=22, gap=4)
        text += "\n746"
    if kind == "heading":
        write(ink, "746", 900, 600, height=60)
        text = "746\n" + text
    source = on_paper(ink, shade=(215, 240)) if kind == "grainy" else 255 - ink
    if kind == "pdf":
        Image.fromarray(source).save(source := tmp_path / "scan.pdf", resolution=600)
    reading = read(np.rot90(source) if kind == "sideways" else source)
    assert reading.text == text
    corner = {"pdf": (300, 393), "heading": (900, 540)}.get(kind, (900, 1178))
    assert kind == "sideways" or np.allclose(reading.numbers[0].box[:2], corner, atol=6)


def test_dust_on_a_fine_scan_is_no_writing():
    ink = np.zeros(A4, np.uint8)
    for x, y, width, height in np.random.default_rng(0).integers(2, (4900, 7000, 14, 14), (60, 4)):
        ink[y : y + height, x : x + width] = 255
    assert read(255 - ink).text == ""
