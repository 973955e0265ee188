import threading
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.runtime import parallel


@pytest.fixture(autouse=True, scope="module")
def _three_cores():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parallel, "core_count", lambda: 3)
        yield


@given(st.lists(st.integers()))
def test_results_keep_their_order(numbers):
    assert parallel.on_all_cores(str, numbers) == list(map(str, numbers))


def test_an_endless_input_is_drawn_only_a_little_ahead():
    numbers = count()
    assert list(islice(parallel.streamed(abs, numbers), 50)) == list(range(50))
    assert next(numbers) <= 50 + 3 * parallel.AHEAD


def test_work_inside_a_worker_stays_on_its_thread():
    def threads(_):
        return {threading.get_ident(), *parallel.on_all_cores(lambda _: threading.get_ident(), range(5))}

    assert all(len(each) == 1 for each in parallel.on_all_cores(threads, range(6)))


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel.on_all_cores(lambda number: 1 / number, range(-20, 20))
