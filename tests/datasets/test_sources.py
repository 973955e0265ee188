import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image
from support import some_digits, write_idx

from kb import KbError
from kb.datasets import sources
from kb.datasets.sources import read_source
from kb.image.crops import digest, single_crops

IMAGES, LABELS = some_digits(2, labels="037")
EXPECTED = sorted(zip(LABELS, (digest(crop.pixels) for crop in single_crops(IMAGES)), strict=True))
HEADER = ["label", *(f"pixel{index}" for index in range(784))]
ROWS = [[label, *image.ravel()] for label, image in zip(LABELS, IMAGES, strict=True)]


def content(source, **options):
    return sorted((example.label, digest(example.crop.pixels)) for example in read_source(source, **options))


def table(rows, separator=",", newline="\n"):
    return "".join(separator.join(map(str, row)) + newline for row in rows)


def idx_pair(folder, suffix=""):
    write_idx(folder / f"some-labels-idx1-ubyte{suffix}", LABELS.astype(int))
    return write_idx(folder / f"some-images-idx3-ubyte{suffix}", IMAGES)


@pytest.fixture
def pictures(tmp_path):
    for index, image in enumerate(IMAGES):
        Image.fromarray(255 - image).save(tmp_path / f"é{index}.png")
    return [(f"é{index}.png", label) for index, label in enumerate(LABELS)]


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_idx(tmp_path, suffix):
    assert content(idx_pair(tmp_path, suffix)) == EXPECTED


@pytest.mark.parametrize(
    ("images", "labels"),
    [(IMAGES, LABELS), (IMAGES / 255, LABELS.astype(float)), (IMAGES.reshape(-1, 784), LABELS.astype("S"))],
)
def test_npz(tmp_path, images, labels):
    np.savez(tmp_path / "some.npz", images=images, labels=labels)
    assert content(tmp_path / "some.npz") == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(table([HEADER, *ROWS]), id="kaggle"),
        pytest.param(table(ROWS), id="no header"),
        pytest.param(table([[*row[1:], row[0]] for row in ROWS]), id="no header, label last"),
        pytest.param(table([[cell.upper() for cell in HEADER], *ROWS], ";", "\r\n"), id="semicolons"),
        pytest.param("\ufeff" + table([["My digits"], [], HEADER, *ROWS, [""] * 785], "\t"), id="title"),
        pytest.param(
            table([["", *HEADER], *([index, *row] for index, row in enumerate(ROWS))]), id="row numbers"
        ),
    ],
)
def test_pixel_csv(tmp_path, text):
    (tmp_path / "some.CSV").write_bytes(text.encode())
    assert content(tmp_path / "some.CSV") == EXPECTED


def test_a_folder_for_each_label(tmp_path, pictures):
    for name, label in pictures:
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / name).rename(tmp_path / label / name.upper())
        (tmp_path / label / "Thumbs.db").write_text("not an image")
        (tmp_path / label / f"._{name}").write_text("nor this")
    assert content(tmp_path) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
def test_labels_csv(tmp_path, pictures, encoding, separator):
    rows = [["Our digits"], [], ["File", " Text "], *pictures, ["", ""]]
    (tmp_path / "Labels.csv").write_bytes(table(rows, separator, "\r\n").encode(encoding))
    assert content(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["name", "value"], ["é0.png", "1"]], "needs a header"),
        ([["file", "label"], ["gone.png", "1"]], "line 2: there is no file 'gone.png'"),
        ([["file", "label"], ["../é0.png", "1"]], "there is no file"),
        ([["file", "label"], ["é0.png", ""]], "line 2: needs both"),
        ([["file", "label"], ["é0.png", "1"], ["é0.png", "2"]], "labelled both"),
    ],
)
def test_a_bad_labels_csv_names_the_cause(tmp_path, pictures, rows, cause):
    (tmp_path / "labels.csv").write_text(table(rows), encoding="utf-8")
    with pytest.raises(KbError, match=cause):
        read_source(tmp_path)


def test_per_class_is_a_seeded_draw():
    first, again, other = (content("bundled", per_class=3, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert [label for label, _ in first] == sorted("0123456789" * 3)


def truncated_idx(folder, suffix):
    path = idx_pair(folder, suffix)
    path.write_bytes(path.read_bytes()[:-100])
    return path


def truncated_npz(folder):
    np.savez(folder / "some.npz", images=IMAGES, labels=LABELS)
    (folder / "some.npz").write_bytes((folder / "some.npz").read_bytes()[:-100])
    return folder / "some.npz"


def truncated_csv(folder):
    (folder / "some.csv").write_text(table([HEADER, *ROWS])[:-100])
    return folder / "some.csv"


@pytest.mark.parametrize(
    "make",
    [partial(truncated_idx, suffix=""), partial(truncated_idx, suffix=".gz"), truncated_npz, truncated_csv],
)
def test_a_truncated_source_gives_one_line_and_starts_nothing(kb, tmp_path, monkeypatch, make):
    monkeypatch.setenv("KB_HOME", str(tmp_path / "home"))
    assert kb("ingest", make(tmp_path), "--name", "x").failed_with("truncated")
    assert not (tmp_path / "home").exists()


def test_missing_or_pickled_labels_are_refused(tmp_path):
    with pytest.raises(KbError, match="no labels"):
        read_source(write_idx(tmp_path / "lone-images-idx3-ubyte", IMAGES))
    np.savez(tmp_path / "some.npz", images=IMAGES, labels=LABELS.astype(object))
    with pytest.raises(KbError, match="Python objects"):
        read_source(tmp_path / "some.npz")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder served on loopback, and an empty cache."""
    served = tmp_path / "served"
    served.mkdir()

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("KB_MNIST_MIRROR", "KB_MAVEN_MIRROR"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("KB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("KB_HOME", str(tmp_path / "home"))
        yield served
        server.shutdown()


def test_a_named_source_is_downloaded_checked_and_kept(kb, mirror, tmp_path, monkeypatch):
    images = idx_pair(mirror, ".gz")
    checksums = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(mirror.iterdir())
    }
    monkeypatch.setitem(sources.DOWNLOADS, "mnist", checksums)
    good = images.read_bytes()
    images.write_bytes(good[:-1])
    assert kb("ingest", "mnist", "--name", "x").failed_with("checksum is wrong")
    assert not list((tmp_path / "cache").rglob(images.name))
    images.write_bytes(good)
    assert content("mnist") == EXPECTED
    images.unlink()
    assert content("mnist") == EXPECTED


def test_a_failed_download_of_neo4j_gives_one_line_and_makes_no_database(kb, mirror, tmp_path):
    assert kb("db", "start").failed_with("404")
    assert not (tmp_path / "home" / "neo4j").exists()
