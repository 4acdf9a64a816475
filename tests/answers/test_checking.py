import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rethinking_solutions as rs
from rethinking_solutions import settings
from rethinking_solutions.answers.checking import judge, parse

SHARED = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
KEY = [json.loads(path.read_text("utf-8")) for path in (settings.BUNDLED / "key").glob("*.json")]


@pytest.mark.parametrize(("answer", "kind", "inputs"), SHARED["cases"])
def test_the_cases_shared_with_the_site(answer, kind, inputs):
    verdicts = {typed: judge(typed, SHARED["answers"][answer]).kind for typed in inputs}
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


def test_the_whole_key_accepts_its_answers_and_explains_its_slips():
    entries = [
        (f"{label} {name}", entry)
        for chapter in KEY
        for label, answers in chapter.items()
        for name, entry in answers.items()
    ]
    assert [name for name, entry in entries if not judge(f"{entry['value']:.3g}", entry)] == []
    assert [name for name, entry in entries if entry["margin"] <= entry["tolerance"]] == []
    unexplained = [
        (name, hint)
        for name, entry in entries
        for hint, wrong in entry["slips"].items()
        if judge(f"{wrong:.6g}", entry).kind != "slip"
    ]
    assert unexplained == []
