import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import digit_graphs

from kb.classify.scores import probabilities
from kb.features.matcher import MemoryEngine
from kb.features.matches import Matches
from kb.learn.bindings import COLUMNS
from kb.learn.examples import distinct, hold_out
from kb.learn.narrow import Draft, FreeGrowth
from kb.learn.propose import Booster, Task
from kb.learn.weigh import calibrate, refit


@settings(max_examples=100)
@given(st.integers(0, 2**32))
def test_a_grown_class_holds_its_seed_and_matches_what_its_draft_did(seed):
    graphs, random = digit_graphs(), np.random.default_rng(seed)
    weights = random.choice([-3.0, -1.0, 1.0, 2.0], len(graphs))
    example = int(weights.argmax())
    draft = Draft(
        graphs.primitives,
        np.append(example, np.arange(len(graphs))),
        np.append(0, weights),
        1.0,
        np.ones(len(COLUMNS), bool),
    )
    plan = [(row, 1) for row in random.permutation(graphs.rows(example))[:3].tolist()]
    if draft.grow(plan):
        if seed % 2:
            draft.refine()
        matched = MemoryEngine([draft.feature_class()]).match(graphs).dense()[:, 0]
        assert matched[example]
        assert np.flatnonzero(matched).tolist() == (draft.members[1:] - 1).tolist()
        assert weights[matched].sum() > 0


def test_proposals_fit_their_examples():
    graphs, labels = digit_graphs(), np.arange(20) // 2
    booster = Booster(Task.fresh(graphs, labels, 10))
    booster.grow(list(range(10)) * 10, FreeGrowth(), np.random.default_rng(0))
    proposals = booster.proposals
    scores = MemoryEngine([each.feature for each in proposals]).match(graphs).dense() @ [
        each.votes for each in proposals
    ]
    assert np.array_equal(scores.argmax(axis=1), labels)
    assert all(labels[each.seed] == each.label for each in proposals)


def test_refit_gives_votes_to_what_tells_labels_apart():
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 4000)
    matrix = np.column_stack([labels == 0, labels == 1, random.random(4000) < 0.5])
    votes, _ = refit(Matches.from_dense(matrix), labels, 2, random)
    lead = votes[:, 0] - votes[:, 1]
    assert lead[0] > 100 > 30 > abs(lead[2])
    assert lead[1] < -100


def test_calibration_recovers_the_temperature_and_is_never_certain():
    random = np.random.default_rng(0)
    scores = random.integers(-600, 600, (5000, 3))
    labels = (probabilities(scores, 150).cumsum(axis=1) < random.random((5000, 1))).sum(axis=1)
    assert 135 < calibrate(scores, labels) < 165
    perfect = np.array([[500, 0]] * 10)
    assert 0.85 < probabilities(perfect, calibrate(perfect, np.zeros(10, int)))[0, 0] < 0.95


def test_duplicates_count_once_and_contradictions_not_at_all():
    assert distinct(["c", "a", "c", "b", "b"], ["1", "2", "1", "3", "4"]) == [1, 0]


def test_a_fifth_is_held_out_up_to_a_cap_and_none_of_a_scarce_label():
    labels = np.repeat([0, 1, 2, 3], [9, 10, 100, 5000])
    assert np.bincount(labels[hold_out(labels, np.random.default_rng(0), 2000, 5)]).tolist() == [
        0,
        2,
        20,
        500,
    ]
