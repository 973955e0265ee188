"""One contract for every baseline."""

import os
import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from support import some_digits

from kb.baselines import systems
from kb.baselines.names import NETWORKS, OURS
from kb.baselines.pixels import as_given
from kb.baselines.systems import BASELINES, baseline, chosen_systems
from kb.runtime.errors import KbError

NAMES = np.array(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])
QUICK = {"trees": {"trees": 25}, "lenet-5": {"least_steps": 150}, "lenet-modern": {"least_steps": 150}}
LEAST_ACCURACY = {"histograms": 0.9, "tangent": 0.88, "trees": 0.85, "lenet-modern": 0.9, "one-tree": 0.55}


def rows(per_label, half="train", labels="0123456789"):
    images, digits = some_digits(per_label, half, labels)
    return as_given(images), NAMES[digits.astype(int)]


def quick(name, seed=0):
    if name in NETWORKS and not (find_spec("torch") or os.environ.get("CI")):
        pytest.skip("needs the baselines extra")
    return baseline(name, seed).set_params(**QUICK.get(name, {}))


@pytest.mark.parametrize("name", BASELINES)
def test_learns_digits_as_a_scikit_learn_classifier(name):
    estimator, (unseen, labels) = clone(quick(name)), rows(20, "test")
    assert is_classifier(estimator)
    with pytest.raises(NotFittedError):
        estimator.predict(unseen)
    answers = estimator.fit(*rows(30)).predict(unseen)
    least = next((share for start, share in LEAST_ACCURACY.items() if name.startswith(start)), 0.72)
    assert np.mean(answers == labels) >= least
    assert pickle.loads(pickle.dumps(estimator)).predict(unseen[:9]).tolist() == answers[:9].tolist()
    assert estimator.predict(np.zeros_like(unseen[:1]))[0] in NAMES


@pytest.mark.parametrize("name", ["trees", "lenet-modern"])
def test_the_seed_decides_the_model(name):
    def scores(seed):
        estimator = quick(name, seed).set_params(**({"least_steps": 5} if name in NETWORKS else {}))
        return estimator.fit(*rows(8, labels="358")).decision_function(rows(5, "test")[0])

    assert np.array_equal(scores(1), scores(1))
    assert not np.array_equal(scores(1), scores(2))


def test_help_names_every_system_and_loads_none():
    script = "import sys, kb.commands.app as a; a.app(['compare', '--help'], standalone_mode=False); "
    script += "assert 'numpy' not in sys.modules"
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [line.split()[0] for line in shown.partition("Systems:\n")[2].splitlines()] == [*BASELINES, OURS]


def test_without_torch_lenet_is_left_out_unless_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(systems, "find_spec", lambda name: None)
    assert set(chosen_systems(["all"])) == {*BASELINES, "stroke-kb"} - set(NETWORKS)
    with pytest.raises(KbError, match=r"lenet-5 needs torch.*\[baselines\]"):
        chosen_systems(["lenet-5"])
