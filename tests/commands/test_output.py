"""Output that has nowhere to go, and a batch that is interrupted."""

import resource
import signal
from pathlib import Path

import pytest
from processes import finished, started
from support import bundled


@pytest.fixture
def reading(tmp_path):
    """A command with far more to print than a pipe holds."""
    return "recognize", bundled(tmp_path / "digits.npz", 100), "--single", "--format", "jsonl"


def test_a_closed_pipe_ends_the_command_quietly(reading):
    process = started(*reading)
    assert process.stdout.readline().startswith("{")
    process.stdout.close()
    assert [line for line in process.stderr if not line.startswith(("Model: ", "Compiling"))] == []
    assert process.wait() == 1


def test_ctrl_c_ends_a_batch_quietly(reading):
    process = started(*reading)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    outcome = finished(process)
    assert outcome.code == 130 and "Traceback" not in outcome.err


@pytest.mark.parametrize("is_long", [False, True])
def test_output_to_a_full_disk_fails_with_its_cause(reading, is_long):
    with Path("/dev/full").open("w") as full:
        outcome = finished(started(*reading if is_long else ["query"], stdout=full))
    assert outcome.failed_with("No space left")


def test_a_file_that_cannot_be_written_whole_leaves_the_old_one(model_file, tmp_path):
    (tmp_path / "kept.json").write_text("old")
    process = started(
        *("model", "export", model_file, tmp_path / "kept.json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert finished(process).failed_with("kept.json")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept.json": "old"}
