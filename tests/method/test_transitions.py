"""Transitions, against the paper's example and a naive version on sets and fractions."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topictrace_core.records import record_id
from topictrace_core.settings import PRESETS
from topictrace_core.transitions import between_clusters, table
from topictrace_core.transitions.fuzzy import continuation, grade

ALPHA = Fraction(2, 3)


def events(*windows):
    named = [(str(n), [list(c) for c in clusters]) for n, clusters in enumerate(windows)]
    return list(between_clusters(named))


def into(window, found):
    return {e.type: e for e in found if e.window_start == str(window)}


def test_the_papers_example():
    found = into(1, events(["a"], ["abc"]))
    assert set(found) == {"unchanged", "absorb"}
    unchanged, absorb = found["unchanged"], found["absorb"]
    assert (unchanged.x, absorb.x) == pytest.approx((1 / 3, 2 / 3))
    assert (unchanged.membership.weak, unchanged.membership.medium) == pytest.approx((2 / 3, 1 / 3))
    assert (absorb.membership.medium, absorb.membership.strong) == pytest.approx((1 / 3, 2 / 3))
    assert (unchanged.strength, absorb.strength) == ("weak", "strong")
    assert (unchanged.crisp, absorb.crisp) == (False, True)


def test_disappear_has_its_own_limits():
    assert grade("disappear", 0.6)[0].strong == pytest.approx(0.5)
    assert grade("disappear", 0.3)[0].medium == pytest.approx(0.5)
    assert (grade("split", 0.6)[0].strong, grade("split", 0.3)[0].medium) == (0, 0)


def test_an_empty_window_ends_what_was_before_it():
    (ended,) = into(1, events(["ab"], [])).values()
    assert (ended.type, ended.x, ended.crisp) == ("disappear", 1, True)


def test_reappear_is_reported_beside_emerge():
    found = into(2, events(["abc"], ["xy"], ["abd", "xy"]))
    assert (found["reappear"].sources, found["reappear"].targets) == (["0:0"], ["2:0"])
    assert found["reappear"].x == 0.5
    assert found["emerge"].targets == ["2:0"]


@pytest.mark.parametrize(("beyond", "returns"), [(0, True), (1, False)])
def test_the_horizon_bounds_reappearance(beyond, returns):
    pause = [[]] * (PRESETS["paper"].horizon + beyond)
    assert any(e.type == "reappear" for e in events(["ab"], *pause, ["ab"])) == returns


def test_a_cluster_that_carried_on_does_not_reappear():
    assert all(e.type != "reappear" for e in events(["ab"], ["ab"], ["ab"]))


def test_weights_decide_what_a_stray_word_is_worth():
    old, new = {"flood": 10, "river": 10, "stray": 1}, {"flood": 10, "river": 10}
    found = {step.type: step.x for step in continuation(old, new)}
    assert found == pytest.approx({"unchanged": 20 / 21, "dissolve": 1 / 21})


def naive_crisp(cluster, others):
    if len(cluster - set().union(*others)) > ALPHA * len(cluster):
        return "gone", []
    same = [o for o in others if len(cluster & o) >= ALPHA * max(len(cluster), len(o))]
    parts = [o for o in others if len(cluster & o) >= ALPHA * len(o)]
    hosts = [o for o in others if len(cluster & o) >= ALPHA * len(cluster)]
    if same:
        return "same", same
    if len(parts) > 1 and len(cluster & set().union(*parts)) >= ALPHA * len(cluster):
        return "divided", parts
    return "contained", hosts


def naive(old, new):
    def ratio(a, b):
        return Fraction(len(a), len(b))

    for i, a in enumerate(old):
        fate, heirs = naive_crisp(a, new)
        touched = tuple(j for j, b in enumerate(new) if a & b)
        for j in touched:
            b = new[j]
            origin, parents = naive_crisp(b, old)
            same = ratio(a & b, a | b)
            yield "unchanged", (i,), (j,), same, fate == "same" and b in heirs
            yield "absorb", (i,), (j,), ratio(a & b, a) - same, fate == "contained" and b in heirs
            dissolved = origin == "contained" and a in parents
            yield "dissolve", (i,), (j,), ratio(a & b, b) - same, dissolved
        rest = set().union(*(new[j] for j in touched))
        if len(touched) > 1:
            yield "split", (i,), touched, ratio(a & rest, a | rest), fate == "divided"
        yield "disappear", (i,), (), ratio(a - rest, a), fate == "gone"
    for j, b in enumerate(new):
        touched = tuple(i for i, a in enumerate(old) if a & b)
        rest = set().union(*(old[i] for i in touched))
        if len(touched) > 1:
            merged = naive_crisp(b, old)[0] == "divided"
            yield "merge", touched, (j,), ratio(b & rest, b | rest), merged
        if not touched:
            yield "emerge", (), (j,), 1, True


terms = st.sets(st.sampled_from("abcdefghij"), min_size=1, max_size=6)
clusters = st.lists(terms, max_size=4)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(clusters, clusters)
def test_matches_the_naive_version(old, new):
    def numbers(names):
        return tuple(int(name.split(":")[1]) for name in names)

    found = [
        (e.type, numbers(e.sources), numbers(e.targets), round(e.x, 9), e.crisp)
        for e in events(old, new)
        if e.window_start == "1"
    ]
    expected = [(*ends, round(float(x), 9), crisp) for *ends, x, crisp in naive(old, new) if x]
    assert found == expected


@settings(derandomize=True, deadline=None)
@given(terms, terms)
def test_one_clusters_continuation_matches_the_naive_version(old, new):
    found = continuation(dict.fromkeys(old, 1), dict.fromkeys(new, 1))
    expected = [step for step in naive([old], [new]) if step[1] and step[2] and step[3]]
    assert [(*step[:3], round(step.x, 9), step.crisp) for step in found if step.x] == [
        (*ends, round(float(x), 9), crisp) for *ends, x, crisp in expected
    ]


def test_events_keep_their_order_and_ids_however_many_are_made_at_once(monkeypatch):
    windows = ["abc", "cde", "xy"], ["abcd", "e", "cz", "q"], ["xy", "abcde"]
    found = events(*windows)
    for event in found:
        text = f" {event.window_start} {event.type} {event.sources} {event.targets}"
        assert event.id == record_id(text)
    monkeypatch.setattr(table, "_AT_ONCE", 4)
    assert events(*windows) == found


@settings(derandomize=True)
@given(st.floats(0, 1))
def test_memberships_follow_the_trapezoids(x):
    membership, strength = grade("unchanged", x)
    expected = {
        "weak": min(1, max(0, (0.4 - x) / 0.1)),
        "medium": max(0, min((x - 0.3) / 0.1, 1, (0.7 - x) / 0.1)),
        "strong": min(1, max(0, (x - 0.6) / 0.1)),
    }
    assert {name: getattr(membership, name) for name in expected} == pytest.approx(
        expected, abs=1e-9
    )
    assert expected[strength] == pytest.approx(max(expected.values()))
