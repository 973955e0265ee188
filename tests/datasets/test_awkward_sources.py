"""Sources as pandas, Keras, Kaggle and zip programs leave them."""

import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import some_digits

from kb import KbError
from kb.datasets.pixel_tables import read_pixel_table
from kb.datasets.sources import page_texts, read_source
from kb.image.crops import digest, single_crops

IMAGES, LABELS = some_digits(2, labels="012")
PIXELS, ONE_HOT = IMAGES.reshape(len(IMAGES), -1), np.eye(3, dtype=int)[LABELS.astype(int)]
NAMED, COUNTED = [f"pixel{index}" for index in range(784)], list(range(784))


def expected(images=IMAGES, labels=LABELS):
    return sorted(zip(labels, (digest(crop.pixels) for crop in single_crops(images)), strict=True))


def content(source):
    return sorted((example.label, digest(example.crop.pixels)) for example in read_source(source))


def saved(path, header, *columns):
    rows = np.column_stack([np.array(each).astype(str) for each in columns]).tolist()
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
    return path


def label_folders(folder, images=IMAGES, labels=LABELS):
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / label / f"{index}.png")
    return folder


def zipped(folder):
    return shutil.make_archive(folder, "zip", folder)


@given(
    label_first=st.booleans(),
    one_hot=st.booleans(),
    ids=st.sampled_from(
        [None, range(6), range(1, 7), [904, 17, 33, 250, 41, 8], [f"n{i}" for i in "qwerty"]]
    ),
    heading=st.sampled_from(["", "Unnamed: 0", "ImageId", "sample_id", "Nr"]),
    header=st.sampled_from(["none", "counted", "named"]),
)
def test_a_table_in_any_layout(tmp_path, label_first, one_hot, ids, heading, header):
    labels = (["label_0", "label_1", "label_2"], ONE_HOT) if one_hot else (["answer"], LABELS)
    blocks = [labels, (NAMED, PIXELS)][:: 1 if label_first else -1]
    headings = [each for names, _ in blocks for each in names]
    headings = [heading] * bool(ids) + (headings if header == "named" else list(range(len(headings))))
    columns = [ids] * bool(ids) + [cells for _, cells in blocks]
    stack = read_pixel_table(saved(tmp_path / "some.csv", [] if header == "none" else headings, *columns))
    assert stack.labels == LABELS.tolist()
    assert np.array_equal(stack.images, IMAGES)


def test_a_table_from_savetxt(tmp_path):
    np.savetxt(tmp_path / "some.csv", np.column_stack([LABELS.astype(int), PIXELS / 255]), delimiter=",")
    assert content(tmp_path / "some.csv") == expected()


def test_dummies_are_named_by_their_headings(tmp_path):
    table = saved(tmp_path / "some.csv", [*COUNTED, "sign_a", "sign_b", "sign_c"], PIXELS, ONE_HOT == 1)
    assert read_pixel_table(table).labels == list("aabbcc")


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (["ImageId", *NAMED], [range(6), PIXELS]),
        (["writer_id", *NAMED], [LABELS, PIXELS]),
        ([*NAMED, "Nr"], [PIXELS, range(1, 7)]),
        (["", *COUNTED], [range(6), PIXELS]),
        ([], [[904, 17, 33, 250, 41, 8], PIXELS]),
        (COUNTED, [PIXELS]),
    ],
)
def test_ids_are_never_labels(tmp_path, header, columns):
    with pytest.raises(KbError, match="has no labels"):
        read_source(saved(tmp_path / "some.csv", header, *columns))


def test_labels_that_count_up_are_taken_when_named(tmp_path):
    table = saved(tmp_path / "some.csv", ["label", *NAMED], range(6), PIXELS)
    assert read_pixel_table(table).labels == list("012345")


@pytest.mark.parametrize(
    "names",
    ["x_train y_train", "X_test Y_test", "x y", "data target", "arr_0 arr_1", "train_images train_labels"],
)
@pytest.mark.parametrize("labels", [LABELS, ONE_HOT.astype(np.float32)])
def test_array_names_and_one_hot_labels(tmp_path, names, labels):
    np.savez(tmp_path / "some.npz", **dict(zip(names.split(), (IMAGES, labels), strict=True)))
    assert content(tmp_path / "some.npz") == expected()


def test_several_labels_an_image_are_refused(tmp_path):
    np.savez(tmp_path / "some.npz", images=IMAGES, labels=1 - ONE_HOT)
    with pytest.raises(KbError, match="3 labels an image"):
        read_source(tmp_path / "some.npz")


def test_train_and_test_are_never_pooled(kb, tmp_path):
    train, test = (IMAGES[::2], LABELS[::2]), (IMAGES[1::2], LABELS[1::2])
    np.savez(tmp_path / "some.npz", x_test=test[0], y_test=test[1], x_train=train[0], y_train=train[1])
    label_folders(tmp_path / "split" / "train", *train)
    label_folders(tmp_path / "split" / "test", *test)
    for source in (tmp_path / "some.npz", tmp_path / "split", zipped(tmp_path / "split")):
        assert (content(source), content(f"{source}:test")) == (expected(*train), expected(*test))
        with pytest.raises(KbError, match="no part 'val'; it has test, train"):
            read_source(f"{source}:val")
    assert "reading train. End a SOURCE with :test" in kb("evaluate", tmp_path / "some.npz").err


@pytest.mark.parametrize("top", [3, 7, 15, 16])
def test_few_grey_levels(tmp_path, top):
    few = np.rint(IMAGES / 255 * top).astype(np.uint8)
    np.savez(tmp_path / "some.npz", images=few, labels=LABELS)
    table = saved(tmp_path / "some.csv", [], LABELS, few.reshape(PIXELS.shape))
    for source in (tmp_path / "some.npz", table, label_folders(tmp_path / "folders", few)):
        assert content(source) == expected(np.rint(few * np.float32(255 / top)).astype(np.uint8))


def test_a_wrapping_folder_and_a_zip(tmp_path):
    label_folders(tmp_path / "outer" / "digits")
    (tmp_path / "outer" / "__MACOSX" / "digits").mkdir(parents=True)
    (tmp_path / "outer" / "README.txt").write_text("Our digits")
    (tmp_path / "table").mkdir()
    saved(tmp_path / "table" / "digits.csv", [], LABELS, PIXELS)
    for source in (tmp_path / "outer", zipped(tmp_path / "outer"), zipped(tmp_path / "table")):
        assert content(source) == expected()


@pytest.mark.parametrize("folders", [["seven"] * 2, ["7/ann", "7/bob"]])
def test_a_lone_label_is_no_wrapping(tmp_path, folders):
    label_folders(tmp_path, IMAGES[:2], folders)
    assert [label for label, _ in content(tmp_path)] == [folders[0].partition("/")[0]] * 2


def test_a_bad_zip_names_the_cause(tmp_path, monkeypatch):
    archive = zipped(label_folders(tmp_path / "digits"))
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as two:
        two.writestr("a.csv", "1")
        two.writestr("b.csv", "1")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "digits.zip").read_bytes()[:-50])
    for source, cause in [("two.zip", r"one of the files a\.csv, b\.csv"), ("cut.zip", "truncated")]:
        with pytest.raises(KbError, match=cause):
            read_source(tmp_path / source)
    for limit in ("kb.image.stacks.MOST_BYTES", "kb.datasets.wrappings.MOST_FILES"):
        monkeypatch.setattr(limit, 5)
        with pytest.raises(KbError, match="past the limit"):
            read_source(archive)


def test_labels_csv_may_list_a_blank_page(kb, tmp_path):
    (folder := tmp_path / "pages").mkdir()
    Image.fromarray(255 - np.pad(IMAGES[0], 10)).resize((144, 144)).save(folder / "zero.png")
    Image.new("L", (144, 144), 255).save(folder / "blank.png")
    (folder / "labels.csv").write_text("file,text\nblank.png,\nzero.png,0\n")
    assert [(path.name, text) for path, text in page_texts(folder)] == [("blank.png", ""), ("zero.png", "0")]
    assert [example.source for example in read_source(folder)] == ["zero.png"]
    assert "2 of 2 files" in kb("evaluate", zipped(folder)).out
