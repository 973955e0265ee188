import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.runtime.errors import KbError, UsageError
from kb.runtime.outputs import Outputs


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("KB_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def write(path, text, inputs=(), force=False):
    with Outputs(inputs, force).writing(path) as scratch:
        scratch.write_text(text)


@given(st.lists(st.tuples(st.sampled_from(["write", "force", "edit", "delete", "read"]), st.booleans())))
def test_only_our_own_output_is_replaced_without_force(tmp_path_factory, steps):
    folder, held, ours = tmp_path_factory.mktemp("outputs"), {}, set()
    for number, (step, which) in enumerate(steps):
        path, text = folder / f"{which}.csv", str(number)
        if step == "edit":
            path.write_text(text)
            held[path] = text
            ours.discard(path)
        elif step == "delete":
            path.unlink(missing_ok=True)
            held.pop(path, None)
        elif path in held and (step == "read" or (step == "write" and path not in ours)):
            with pytest.raises(KbError, match="is an input" if step == "read" else "--force"):
                write(path, text, [path] * (step == "read"), force=step == "read")
        else:
            write(path, text, force=step == "force")
            held[path] = text
            ours.add(path)
        assert {each: each.read_text() for each in folder.iterdir()} == held


@pytest.mark.parametrize("spelling", ["in/a.png", "in/../in/a.png", "soft.png", "hard.png", "linked/a.png"])
@pytest.mark.parametrize("given_as", ["in/a.png", "soft.png", "in", "outer"])
def test_an_input_is_known_by_any_name(spelling, given_as):
    for folder in ("in", "outer"):
        Path(folder).mkdir()
    Path("in/a.png").write_text("photo")
    Path("soft.png").symlink_to("in/a.png")
    Path("hard.png").hardlink_to("in/a.png")
    for link, target in {"linked": "in", "outer/7": "../in", "outer/loop": "."}.items():
        Path(link).symlink_to(target)
    with pytest.raises(UsageError, match="is an input"):
        write(spelling, "new", [None, "a stored name", given_as], force=True)
    assert Path(spelling).read_text() == "photo"


def test_our_output_in_an_input_folder_is_replaced():
    for text in ("first", "second"):
        write("review.html", text, ["."])
    assert Path("review.html").read_text() == "second"
    assert len(list(Path("cache/receipts").iterdir())) == 1


def test_a_copy_of_an_output_is_the_users():
    write("report.html", "page")
    Path("kept.html").write_text("page")
    with pytest.raises(KbError, match="--force"):
        write("kept.html", "new")


def test_a_link_and_the_permissions_stay():
    write("real.csv", "old")
    Path("real.csv").chmod(0o600)
    Path("link.csv").symlink_to("real.csv")
    write("link.csv", "new")
    assert Path("link.csv").is_symlink()
    assert (Path("real.csv").read_text(), Path("real.csv").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_file_saved_during_the_work_is_kept():
    with pytest.raises(KbError, match="--force"), Outputs().writing("out.csv") as scratch:
        scratch.write_text("ours")
        Path("out.csv").write_text("theirs")
    assert Path("out.csv").read_text() == "theirs"


def test_an_output_needs_no_cache():
    Path("cache").touch()
    write("out.csv", "rows")
    assert Path("out.csv").read_text() == "rows"


def test_what_cannot_be_written_is_found_before_the_work():
    os.mkfifo("pipe")
    Path("notes").touch()
    outputs = Outputs(force=True)
    with pytest.raises(KbError, match="not an ordinary file"):
        outputs.check(Path("pipe"))
    with pytest.raises(UsageError, match="two outputs"):
        outputs.check(Path("a.png"), None, Path("a.png").absolute())
    with pytest.raises(KbError, match="notes is not a writable folder"):
        outputs.check_folder(Path("notes/deeper"))
    with pytest.raises(KbError, match="notes already exists"):
        Outputs().check_folder(Path(), ["new", "notes"])
    outputs.check_folder(Path("new/deeper"), ["a.csv"])
    assert not Path("new").exists()
