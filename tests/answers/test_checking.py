import json
import re
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rethinking_solutions as rs
from rethinking_solutions import settings
from rethinking_solutions.answers import boxes
from rethinking_solutions.answers.verdicts import RULES, judge, parse

SHARED = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
KEY = [json.loads(path.read_text("utf-8")) for path in (settings.BUNDLED / "key").glob("*.json")]
ENTRIES = {
    f"{label} {name}": entry
    for page in KEY
    for label, answers in page.items()
    for name, entry in answers.items()
}
BOXES = {name: boxes.rule(entry) for name, entry in SHARED["answers"].items()}


@pytest.mark.parametrize(("answer", "kind", "inputs"), SHARED["cases"])
def test_the_cases_shared_with_the_site(answer, kind, inputs):
    verdicts = {typed: judge(typed, BOXES[answer]).kind for typed in inputs}
    assert verdicts == dict.fromkeys(inputs, kind)


@given(st.integers(-(10**6), 10**6))
def test_every_spelling_of_a_number_reads_the_same(hundredths):
    value = hundredths / 100
    plain = f"{value:.2f}"
    spellings = [plain, plain.replace(".", ","), f" {plain.replace('-', '− ')} ", f"{value:,.2f}"]
    for typed in [*spellings, f"{hundredths}%", f"{hundredths}/100", f"{value:.7e}"]:
        assert parse(typed)[0] == pytest.approx(value, rel=1e-12)


@given(st.text() | st.text("0123456789.,/%eE+- "))
def test_any_text_gives_a_finite_number_or_a_reason(typed):
    parsed = parse(typed)
    assert parsed in ("ambiguous", "unreadable") or np.isfinite(parsed).all()


def test_check_takes_numbers_as_a_notebook_has_them():
    for right in (0.61, "0,61", np.float32(0.6109), np.array([0.611]), Fraction(61, 100)):
        assert rs.check(" 7e2", entropy=right)
    assert "bits" in repr(rs.check("7E2", entropy=0.88))
    assert rs.check("7E2", entropy=np.ones(3))["entropy"].kind == "unreadable"
    assert not rs.check("7E2", entropy=float("nan"))


def test_check_says_what_is_asked_without_the_answer():
    prompt = rs.check("7E2")
    assert not prompt and "nats" in repr(prompt) and "61" not in repr(prompt)
    with pytest.raises(ValueError, match="'entropy'"):
        rs.check("7E2", entrophy=0.61)
    with pytest.raises(ValueError, match="entropy="):
        rs.check("7E2", 0.61)
    with pytest.raises(ValueError, match="no numbers"):
        rs.check("../7E2", entropy=0.61)


def test_check_finds_a_label_in_any_file_of_the_key(tmp_path, monkeypatch):
    shutil.copytree(settings.BUNDLED / "key", tmp_path / "key")
    monkeypatch.setattr(settings, "BUNDLED", tmp_path)
    for file, label in (("course-3", "W3A"), ("models-08", "m8.3")):
        text = json.dumps({label: {"b": ENTRIES["7E2 entropy"]}})
        (tmp_path / "key" / f"{file}.json").write_text(text)
    assert rs.check("w3a", b=0.61) and not rs.check("W3A", b=0.7)
    with pytest.raises(ValueError, match="models, which have no answer boxes"):
        rs.check("m8.3", b=0.61)


def test_a_verdict_names_the_choice_or_scale_that_it_matched():
    assert judge("-0.18", BOXES["slope"]).message == boxes.AGREES
    assert "flat priors" in judge("-0.31", BOXES["slope"]).message
    assert "raw units" in judge("-52", BOXES["slope"]).message
    assert "between zero and one" in judge("1.5", BOXES["two thirds"]).message
    assert judge("21", BOXES["tulips"]).message == boxes.OPPOSITE_SIGN
    assert "whole number" in judge("12.4", BOXES["row"]).message


@given(st.sampled_from(list(BOXES)), st.floats(-1.3, 1.3), st.integers(0, 4), st.data())
def test_following_the_general_advice_is_accepted(name, share, decimals, data):
    box = BOXES[name]
    factor, advice = data.draw(st.sampled_from(box["conversions"]))
    low, high = box["targets"][0]["range"]
    typed = f"{(low + high + share * (high - low)) / 2 / factor:.{decimals}f}"
    if judge(typed, box).message == advice:
        assert judge(
            f"{typed}%" if factor == 0.01 else f"{float(typed) * factor:.{decimals}f}", box
        )


def test_no_general_message_quotes_a_number_and_no_pattern_looks_behind():
    assert not re.search(r"\d", " ".join(RULES["messages"].values()))
    assert "(?<" not in json.dumps(RULES)


@pytest.mark.parametrize(
    ("label", "name", "typed"),
    [("3E1", "prob_samples", -0.0004), ("12H8", "b_education", -0.02), ("9H3", "bl_free", -0.2)],
)
def test_a_wide_margin_never_lets_the_wrong_sign_in(label, name, typed):
    assert not rs.check(label, **{name: typed})


def test_the_whole_key_accepts_its_answers_and_refuses_its_slips():
    for name, entry in ENTRIES.items():
        box = boxes.rule(entry)
        assert judge(f"{entry['value']:.4g}", box), name
        assert entry["margin"] > entry["tolerance"], name
        assert not (entry["ask"] and boxes.accepted_slips(entry)), name


def test_the_answer_key_page_lists_just_what_is_accepted():
    assert "0.23" in boxes.accepted_text(ENTRIES["2M3 p_earth"]).split(", or ")
    for name, entry in (ENTRIES | SHARED["answers"]).items():
        box = boxes.rule(entry)
        text = re.sub(r" \(.*?\)(?=; |$)", "", boxes.accepted_text(entry)).replace("−", "-")
        parts = [part.split(" to ") for part in re.split("; |, or ", text)]
        assert all(judge(end, box) for part in parts for end in part), name
        if len(parts[0]) == 1 or ";" in text:
            continue
        (low, high), finest = map(float, parts[0]), len(parts[0][0].partition(".")[2])
        for decimals in range(finest + 1):
            for number in (end + k * 10.0**-decimals for end in (low, high) for k in (-1, 0, 1)):
                typed = f"{number:.{decimals}f}"
                verdict = judge(typed, box)
                if low <= float(typed) <= high or [typed] in parts:
                    assert verdict, (name, typed, text)
                elif verdict:
                    assert float(typed) in [float(part[0]) for part in parts], (name, typed, text)
