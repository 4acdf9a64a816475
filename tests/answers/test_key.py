import json
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy import signal
from support.models import regression

import rethinking_solutions as rs
from rethinking_solutions import settings
from rethinking_solutions.answers import ANSWER_MIME, key, recording

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))


def recorded(source, **options):
    with mock.patch.object(recording, "display") as display:
        rs.record("7H1", "b", source, "A slope", **options)
    return display.call_args.args[0][ANSWER_MIME]


def faults(answer, basis):
    return list(key.faults("7H1", [answer], {"7H1": {"b": key.entry([basis])}}))


def disagreements(label, known):
    return [
        name
        for name, expected in REFERENCE[label].items()
        if abs(known[name]["value"] - expected["value"]) > expected["tolerance"] + 1e-9
    ]


@pytest.mark.parametrize("label", REFERENCE)
def test_the_key_agrees_with_values_computed_without_pymc(label):
    known = key.read(settings.BUNDLED / "key", label[:-2].zfill(2))[label]
    assert disagreements(label, known) == []


def test_a_wrong_key_would_disagree_with_the_reference():
    assert disagreements("7E3", {"entropy": {"value": 1.38}}) == ["entropy"]


def test_the_error_allows_for_autocorrelation():
    noise = np.random.default_rng(0).normal(size=(60, 4000))
    answers = [recorded(chain) for chain in signal.lfilter([1], [1, -0.8], noise)]
    actual = np.std([answer["value"] for answer in answers])
    assert np.mean([answer["error"] for answer in answers]) == pytest.approx(actual, rel=0.25)


def test_luck_passes_and_a_real_change_fails():
    basis, *others = np.random.default_rng(1).normal(size=(300, 4000))
    basis = recorded(basis)
    assert not any(faults(recorded(draws), basis) for draws in others)
    assert "but the key has" in faults(recorded(others[0] + 0.3), basis)[0]
    assert faults(recorded(0.6110), recorded(0.6109))


def test_answers_that_come_go_or_change_their_wording_are_noticed():
    answer = recorded(1.5)
    assert list(key.faults("7H1", [answer], {})) == ["b is not in the key"]
    assert "no longer" in next(key.faults("7H1", [], {"7H1": {"b": key.entry([answer])}}))
    assert "hints" in faults(recorded(1.5, slips={"Doubled.": 3}), answer)[0]


def test_a_random_number_cannot_pass_as_exact():
    with pytest.raises(ValueError, match="moves more between seeds"):
        key.entry([recorded(0.51), recorded(0.49)])
    with pytest.raises(ValueError, match="not finite"):
        recorded(float("nan"))


def test_readers_may_use_the_quadratic_approximation():
    fit = rs.fit(regression())
    entry = key.entry([recorded(fit, of="sigma", quap=True)])
    expected = [rs.quap(regression()).attrs["mode"]["sigma"], rs.draws(fit, "sigma").mean()]
    assert entry["right"] == pytest.approx(expected)


def test_a_score_comes_with_the_log_scale_slip():
    terms = np.random.default_rng(0).normal(-1, 0.1, (400, 5))
    answer = recorded(terms, of=rs.waic)
    assert list(answer["slips"].values()) == [pytest.approx(-rs.waic(terms).deviance / 2)]
