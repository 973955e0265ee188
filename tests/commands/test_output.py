"""Output that has nowhere to go, and a batch that is interrupted."""

import json
import os
import resource
import signal
from pathlib import Path

import psutil
import pytest
from PIL import Image
from processes import finished, started, wait_until
from support import some_digits

from kb import Recognizer
from kb.reading.batches import PAGES

ON_THREE_CORES = """
import joblib, kb.commands.app
joblib.cpu_count = lambda: 3
kb.commands.app.main()
"""


@pytest.fixture
def reading(tmp_path):
    """A command with far more to print than a pipe holds."""
    for index, image in enumerate(some_digits(30)[0]):
        Image.fromarray(image).save(tmp_path / f"{index:03}.png")
    return "recognize", tmp_path, "--format", "jsonl"


def test_a_closed_pipe_ends_the_command_quietly(reading):
    process = started(*reading)
    assert process.stdout.readline().startswith("{")
    process.stdout.close()
    assert [line for line in process.stderr if not line.startswith(("Model: ", "Compiling"))] == []
    assert process.wait() == 1


def with_workers(reading):
    """The command in the middle of its batch, with two workers however many cores there are."""
    process = started(*reading, script=ON_THREE_CORES, start_new_session=True)
    for _ in range(PAGES + 1):
        process.stdout.readline()
    children = psutil.Process(process.pid).children()
    workers = [child for child in children if "--process-name" in child.cmdline()]
    assert len(workers) == 2
    # One that is ready has a second thread, which watches its parent.
    wait_until(lambda: all(worker.num_threads() > 1 for worker in workers))
    return process, workers


def test_workers_give_the_output_of_one_process(reading):
    process, _ = with_workers(reading)
    recognizer = Recognizer.load()
    one_by_one = [json.dumps(recognizer.read(file).to_json()) for file in sorted(reading[1].iterdir())]
    assert process.stdout.read().splitlines() == one_by_one[PAGES + 1 :]
    assert finished(process).code == 0


def test_ctrl_c_ends_a_batch_quietly(reading):
    process, _ = with_workers(reading)
    os.killpg(process.pid, signal.SIGINT)
    outcome = finished(process)
    assert outcome.code == 130 and "Traceback" not in outcome.err


def test_workers_end_with_a_killed_command(reading):
    process, _ = with_workers(reading)
    process.kill()
    # They hold its output open, so this returns only when they have gone.
    assert finished(process).code == -signal.SIGKILL


def test_a_killed_worker_fails_the_command(reading):
    process, workers = with_workers(reading)
    workers[0].kill()
    assert finished(process).failed_with("worker process was killed")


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
