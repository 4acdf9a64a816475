import json
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import xarray as xr
from scipy import signal, stats
from support.models import regression

import rethinking_solutions as rs
from rethinking_solutions import settings
from rethinking_solutions.answers import ANSWER_MIME, boxes, key, recording
from rethinking_solutions.answers.verdicts import judge

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))


def recorded(source, **options):
    with mock.patch.object(recording, "display") as display:
        rs.record("7H1", "b", source, "A slope", **options)
    return display.call_args.args[0][ANSWER_MIME]


def faults(answer, basis):
    return list(key.faults("7H1", [answer], {"7H1": {"b": key.entry([basis])}}))


def verdict(typed, answer):
    return judge(str(typed), boxes.rule(key.entry([answer])))


def normal_fit(mean, sd, seed=0):
    values = np.random.default_rng(seed).normal(mean, sd, (4, 1000))
    return xr.DataTree.from_dict(
        {
            "posterior": xr.Dataset(
                {"b": (("chain", "draw"), values)}, {"chain": range(4), "draw": range(1000)}
            )
        }
    )


def disagreements(label, known):
    return [
        name
        for name, expected in REFERENCE[label].items()
        if abs(known[name]["value"] - expected["value"]) > expected["tolerance"] + 1e-9
    ]


@pytest.mark.parametrize("label", REFERENCE)
def test_the_key_agrees_with_its_second_source(label):
    known = key.find(settings.BUNDLED / "key", label)
    assert disagreements(label, known) == []


REFITS = [
    ("5H1", "b_m", "m5.3", "b_marriage"),
    ("7H4", "b_age_with_marriage", "m6.9", "b_age"),
    ("8H3", "b_africa_normal", "m8.3", "b_africa"),
    ("9M1", "sigma_exponential", "m9.1", "sigma"),
    ("9H2", "waic_marriage", "m5.2", "psis"),
    ("11M7", "actor2_mean", "m11.4", "a_actor2"),
    ("11M8", "slope_low_all", "m11.10", "slope_low"),
    ("11H1", "waic_m11_4", "m11.4", "psis"),
    ("14M2", "rho_correlated", "m14.1", "rho"),
    ("15M3", "sigma_original", "m15.1", "sigma"),
    ("16M1", "sigma_cubed", "m16.1", "sigma"),
]


@pytest.mark.parametrize(("exercise", "name", "model", "its_name"), REFITS)
def test_an_exercise_that_refits_a_model_agrees_with_it(exercise, name, model, its_name):
    value = key.find(settings.BUNDLED / "key", model)[its_name]["value"]
    assert rs.check(exercise, **{name: value})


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
    entry = key.entry([recorded(fit, of="sigma", quap=True, choices={"the same": fit})])
    expected = [rs.quap(regression()).attrs["mode"]["sigma"], rs.draws(fit, "sigma").mean()]
    for target in boxes.rule(entry)["targets"]:
        assert target["core"] == pytest.approx(expected)


def test_a_score_comes_with_the_other_criterion_and_the_log_scale():
    terms = np.random.default_rng(0).normal(-10, 0.1, (4000, 5))
    answer = recorded(terms, of=rs.waic)
    assert [(other["text"], other["value"]) for other in answer["others"]] == [
        ("PSIS in place of WAIC", rs.psis(terms).deviance)
    ]
    assert verdict(-rs.waic(terms).deviance / 2, answer).message == boxes.LOG_SCALE


def test_each_choice_has_its_own_margin_and_nothing_between_is_accepted():
    choices = {"vague": normal_fit(3, 1), "draws": np.linspace(4.99, 5.01, 99), "number": 7.0}
    answer = recorded(normal_fit(1, 0.1), of="b", choices=choices)
    assert "vague" in verdict(3.12, answer).message and verdict(3.12, answer)
    assert "draws" in verdict(5.01, answer).message and "number" in verdict(7.01, answer).message
    assert not any(verdict(typed, answer) for typed in (1.12, 2.01, 7.12))


def test_a_scale_carries_the_whole_accepted_range_across():
    answer = recorded(normal_fit(1, 0.1), of="b", also=[0.8], scales={"cm": lambda b: 100 * b})
    kinds = [verdict(typed, answer).kind for typed in (70, 79, 90, 101, 110)]
    assert kinds == ["wrong", "slip", "slip", "slip", "wrong"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"also": [1.6]}, {"also": [1.61]}),
        ({}, {"also": [1.6]}),
        ({"reader_error": 0.1}, {"reader_error": 0.11}),
        ({"slips": {"Doubled.": 3}}, {"slips": {"Doubled.": 3.01}}),
        ({"choices": {"flat": 2}}, {"choices": {"flat": 2.01}}),
        ({"choices": {"flat": 2}}, {"scales": {"flat": 2}}),
        ({"scales": {"raw": lambda b: 2 * b}}, {"scales": {"raw": lambda b: 2.1 * b}}),
        ({}, {"quantity": "positive"}),
    ],
)
def test_any_change_to_a_box_makes_the_key_stale(before, after):
    assert faults(recorded(1.5, **after), recorded(1.5, **before))
    assert not faults(recorded(1.5, **after), recorded(1.5, **after))


def test_luck_in_choices_and_slips_leaves_the_key_fresh():
    def run(draws):
        others = {"choices": {"draws": draws[1] + 2}, "slips": {"Plain.": draws[2].mean() + 4}}
        return recorded(draws[0] + 1, reader_error=draws[3, :200].std() / 100, **others)

    runs = [run(draws) for draws in np.random.default_rng(2).normal(size=(200, 4, 2000))]
    for first, second, later in zip(runs, runs[1:], runs[2:], strict=False):
        assert not list(key.faults("7H1", [later], {"7H1": {"b": key.entry([first, second])}}))


def test_making_the_key_refuses_or_names_a_box_that_cannot_tell(tmp_path):
    def write(answer):
        return key.write(tmp_path, "07", [[answer]])

    with pytest.raises(ValueError, match=r"7H1 b: Halved\."):
        write(recorded(1.0, reader_error=0.2, slips={"Halved.": 0.5}))
    assert not list(tmp_path.iterdir())
    assert "twice as wide" in write(recorded(0.24, reader_error=0.13))[0]
    assert "quotes" in write(recorded(0.24, slips={"It is 0.24.": 3}))[0]
    assert write(recorded(0.24, reader_error=0.01)) == []


def test_a_quantity_must_fit_its_answer():
    assert recorded(np.int64(3))["quantity"] == "count"
    with pytest.raises(ValueError, match="between zero and one"):
        recorded(0.9, quantity="probability", choices={"odds": 9})
    with pytest.raises(ValueError, match="quantity is one of"):
        recorded(0.9, quantity="chance")


@pytest.mark.parametrize(("new", "precision"), [(None, 0), (stats.norm(0, 0.3), 1 / 0.09)])
def test_reweighting_gives_the_conjugate_posterior(new, precision):
    # The data say 0.4 with a precision of 100, and the prior has a precision of 4.
    fit = normal_fit(40 / 104, 104**-0.5)
    values = rs.draws(rs.reweight(fit, {"b": (stats.norm(0, 0.5), new)}), "b")
    assert values.mean() == pytest.approx(40 / (100 + precision), abs=0.005)
    assert values.std() == pytest.approx((100 + precision) ** -0.5, rel=0.05)


def test_reweighting_refuses_a_prior_that_the_draws_cannot_reach():
    with pytest.raises(ValueError, match="too far"):
        rs.reweight(normal_fit(1, 0.09), {"b": (stats.norm(0, 0.1), None)})
