from processes import finished, started

SUM = """
import numpy, kb
from kb.features.matches import Matches

kb.show_progress()
print(Matches.from_dense(numpy.eye(2)).summed(numpy.array([[3], [4]])).tolist())
"""


def test_compiling_is_announced_once_and_kept_outside_the_package(tmp_path, monkeypatch):
    monkeypatch.setenv("KB_CACHE", str(tmp_path))
    first, second = (finished(started(script=SUM)) for _ in range(2))
    assert first.out == second.out == "[[3], [4]]\n"
    assert first.err.count("Compiling") == 1 and str(tmp_path) in first.err
    assert second.err == ""
    assert list(tmp_path.rglob("*_summed*.nbc"))
