from pathlib import Path

import pandas as pd
import pytest

import rethinking_solutions as rs

EXPORT = next((Path(__file__).parents[1] / "book" / "saved").glob("*.csv"))


def test_a_class_gets_the_boxes_own_verdicts():
    typed = ["'0.61", "0,611 nats", 0.881, "=1+1", None]
    answers = pd.DataFrame(
        {"student": list("abcde"), " Entry": "'7e2", "name": "entropy", "typed": typed},
        index=[5] * 5,
    ).assign(verdict="agrees")
    marked = rs.mark(answers)
    assert list(marked["verdict"]) == ["agrees", "agrees", "slip", "unreadable", "unanswered"]
    assert list(marked["student"][marked["correct"]]) == ["a", "b"]
    assert marked["message"].iloc[2] == rs.check("7E2", entropy=0.881)["entropy"].message


def test_exported_files_are_marked_as_they_are():
    marked = rs.mark(pd.read_csv(EXPORT)).set_index("entry")
    assert marked.loc["7E2", "correct"] and "ticked" in set(marked["verdict"])


def test_one_bad_row_does_not_stop_the_rest():
    rows = [("7E2", "bits", "1"), (700.0, "entropy", "0.61"), ("7E2", "entropy", "0.61")]
    marked = rs.mark(pd.DataFrame(rows, columns=["entry", "name", "typed"]))
    assert list(marked["verdict"]) == ["unknown", "unknown", "agrees"]
    assert "dtype=str" in marked["message"][1]


def test_a_table_without_the_columns_is_explained():
    with pytest.raises(ValueError, match="sep=None"):
        rs.mark(pd.DataFrame({"entry;name;typed": ["7E2;entropy;1"]}))
