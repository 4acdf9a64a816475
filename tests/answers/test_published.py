"""The boxes, tried on numbers that other people published. published.json credits each."""

from statistics import fmean

from support.published import ROWS, verdict


def verdicts(*kinds):
    return [verdict(row).kind for row in ROWS if row["kind"] in kinds]


def test_answers_to_the_question_as_asked_are_accepted():
    assert fmean(kind == "agrees" for kind in verdicts("as asked")) >= 0.98


def test_sound_answers_are_accepted_or_recognised():
    kinds = verdicts("as asked", "other choice")
    assert fmean(kind in ("agrees", "slip") for kind in kinds) >= 0.95


def test_mistaken_answers_are_refused():
    # The one allowed comes from an unconverged fit that happened to land on our answer.
    assert verdicts("mistaken").count("agrees") <= 1
