import os
import subprocess
import sys
import time
from itertools import count, islice

import pytest

from kb.runtime import parallel, processes
from kb.runtime.processes import FEWEST, in_processes


@pytest.fixture(autouse=True)
def _one_worker(monkeypatch):
    monkeypatch.setattr(processes, "_spare_cores", lambda: 1)


def mapped(shared, items):
    def product(factor, number):
        time.sleep(0.002)  # So that this process cannot do them all.
        return factor * 12 // number, os.getpid()

    return in_processes(product, shared, items)


def test_the_same_worker_serves_call_after_call_in_order():
    workers = set()
    for factor in (1000, 7, 1000):
        results, pids = zip(*mapped(factor, range(1, 60)), strict=True)
        assert results == tuple(factor * 12 // number for number in range(1, 60))
        workers |= set(pids)
    assert len(workers - {os.getpid()}) == 1


def test_two_calls_may_be_drawn_in_turn():
    pairs = zip(mapped(100, range(1, 60)), mapped(300, range(1, 60)), strict=True)
    assert [(first[0], second[0]) for first, second in pairs] == [
        (1200 // n, 3600 // n) for n in range(1, 60)
    ]


def test_a_short_batch_stays_in_this_process():
    assert {pid for _, pid in mapped(1, range(1, FEWEST))} == {os.getpid()}


def test_an_endless_input_is_drawn_only_a_little_ahead():
    numbers = count(1)
    assert len(list(islice(mapped(1, numbers), 50))) == 50
    assert next(numbers) <= 51 + 3 * parallel.AHEAD


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(mapped(1, range(-30, 30)))


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import operator, joblib\n"
        "joblib.cpu_count = lambda: 2\n"
        "from kb.runtime.processes import in_processes\n"
        "print(sum(in_processes(operator.mul, 2, range(100))))\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "9900\n", "")
