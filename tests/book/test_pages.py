"""What an author writes works, or is refused with its page and line. Nothing here runs code."""

import re
import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.books import ROOT, page_from

from rethinking_solutions.book.export.notebooks import markdown
from rethinking_solutions.book.pages import blocks
from rethinking_solutions.book.pages.contents import read_entries, read_pages
from rethinking_solutions.book.pages.entries import anchor
from rethinking_solutions.book.pages.mentions import linked
from rethinking_solutions.book.pages.reading import PageError

SAMPLE = ROOT / "tests" / "book" / "sample"
TITLE = "# 7. Title\n\n"
TASK = f"{TITLE}## 7H1. Words\n\nThe task.\n\n"
MARKER = "```{solution}\n```\n\n"
SOLVED = f"{TASK}{MARKER}The answer.\n\n"
SECOND = f"{SOLVED}## 7H2. More\n\n"

# The line that must be blamed starts with @.
REFUSED = [
    ("@No title.", "starts with its title"),
    ("@---\n[a\n---\n# Title", "YAML"),
    (f"{TITLE}@## 7H1. Words\n\nNo marker.", "7H1 has no {solution}"),
    (f"{SOLVED}@## 7H2 No dot\n\n{MARKER}", "Write this heading like"),
    (f"{SOLVED}@## 7h2. Small letter\n\n{MARKER}", "Write this heading like"),
    (f"{SOLVED}@## W3A. Another kind\n\n{MARKER}", "Write this heading like"),
    (f"{SOLVED}@## 8H1. Another chapter\n\n{MARKER}", "page numbered 8"),
    (f"{SOLVED}@## 7H1. Again\n\n{MARKER}", "twice"),
    (f"{SOLVED}### 7H2. Too deep\n\n@{MARKER}", "a heading of its own"),
    (f"{SOLVED}@## Hard\n\n## 7H2. More\n\n{MARKER}", "would end the solution of 7H1"),
    (f"{SOLVED}A note.[^a]\n\n@[^a]: The note.", "footnote"),
    (f"{TASK}Then\n@{{eval}}`1`\n\n{MARKER}", "in a task or a hint"),
    (f"{TASK}```{{hint}}\n@{{eval}}`1`\n```\n\n{MARKER}", "in a task or a hint"),
    (f"{TASK}@```{{hint}} On one line\n```\n\n{MARKER}", "lines below"),
    (f"{TASK}@```{{code-cell}}\n1\n```\n\n{MARKER}", "belongs after {solution}"),
    (f"{TASK}@```{{model}}\nA line.\n```\n\n{MARKER}", "belongs after {solution}"),
    (f"{TASK}@```{{solution}}\n:after: 7H9\n```", "7H9 is not an earlier entry"),
    (f"{TASK}@```{{solution}}\n:topic: a\n```", "takes :topics:"),
    (f"{TASK}@```{{solution}}\n:boxes: 7.1\n```", "need :boxes:"),
    (f"{TASK}@```{{solution}}\nThe answer.\n```", "only a marker"),
    (f"{SOLVED}@```{{hint}}\nLate.\n```", "between the task and"),
    (f"{SOLVED}```{{model}}\n@{{eval}}`1`\n```", "in a {model}"),
    (f"{SECOND}{MARKER}@```{{model}} 7H1\n```", "7H1 has no {model}"),
    (f"{SECOND}{MARKER}@```{{model}} 7H3\n```", "7H3 is not an earlier entry"),
    (f"{SOLVED}@```{{aside}}\nWords.\n```", "needs a title"),
    (f"{SOLVED}````{{aside}} A\nWords.\n\n@```{{code-cell}}\n1\n```\n````", "cannot be in {aside}"),
    (f"{SOLVED}- An item\n\n@  ```{{code-cell}}\n  1\n  ```", "in a list"),
    (f"{SOLVED}@```{{caption}}\nWords.\n\n## 7H2. More\n\n{MARKER}", "not closed"),
    (f"{SOLVED}@```{{caption}}\nWords.", "not closed"),
    (f"{SOLVED}@```{{differs}} nobody\nWords.\n```", "takes one of"),
    (f"{SOLVED}@```{{code-cell}}\n:tags: [remove_cell]\n1\n```", "not among the tags"),
    (f"{SOLVED}@```{{code-cell}}\n:load: a.py\n```", "takes :tags:"),
    (f"{SOLVED}```{{code-cell}}\n:tags: [hide-input]\n\na = 1\n@a = = 2\nb\n```", "syntax"),
    (f"{SOLVED}```{{code-cell}}\n@rs.load('foxs')\n1\n\n```", "foxes"),
    (f"{SOLVED}```{{code-cell}}\nname = 'foxes'\n@rs.load(name)\n```", "Write out the name"),
    (f"{TITLE}@```{{code-cell}}\nrs.load('foxes')\n```", "not in the opening"),
    (f"{TITLE}@{{eval}}`1`", "in the opening"),
]


@pytest.mark.parametrize(("text", "reason"), REFUSED, ids=[reason for _, reason in REFUSED])
def test_a_fault_is_refused_at_its_line(text, reason, tmp_path):
    line = text[: text.index("@")].count("\n") + 1
    with pytest.raises(PageError, match=rf"^chapters/07-page.md:{line}: .*{re.escape(reason)}"):
        page_from(tmp_path, text.replace("@", ""))


@pytest.mark.parametrize(
    ("body", "reason"),
    [(MARKER, "5: .*need :boxes:"), ("A task.\n\n```{solution}\n:boxes: 8.1\n```", "5: .*no task")],
)
def test_a_model_has_boxes_and_no_task(body, reason, tmp_path):
    with pytest.raises(PageError, match=reason):
        page_from(tmp_path, f"{TITLE}## m8.3. Words\n\n{body}", "models-08")


def test_the_sample_is_read_into_three_kinds_of_entry():
    _, chapter, models, course, _ = read_pages(SAMPLE)
    assert [page.key_name for page in (chapter, models, course)] == ["07", "models-08", "course-3"]
    assert [entry.anchor for entry in models.entries] == ["m8-3", "m8-3-a"]
    assert models.entries[0].code_boxes == ["8.1-8.3", "8.10"] and not models.entries[0].hints
    legs, toes = course.entries
    assert (legs.tables, legs.expressions) == (["legs"], ["legs", "legs // 2"])
    assert [summary for summary, _ in legs.hints] == ["Hint", "The model"]
    ((_, model),) = toes.hints
    assert re.fullmatch(r"From .*<w3a>`:.*L = 2n.*five toes\.", markdown(model), re.DOTALL)
    assert markdown(toes.blocks).startswith("This continues from {ref}`W3A <w3a>`.")


def test_a_page_saved_on_windows_reads_the_same(tmp_path):
    text = (SAMPLE / "chapters" / "course-3.md").read_text("utf-8")
    plain = page_from(tmp_path, text, "course-3")
    saved = page_from(tmp_path, "\ufeff" + text.replace("\n", "\r\n"), "course-3")
    assert [part.blocks for part in saved.parts] == [part.blocks for part in plain.parts]


LIVE = [
    "It is @.",
    "$x = @$",
    "$$\nx_{@}\n$$",
    "| a |\n|---|\n| @ |",
    "```{caption}\n@\n```",
    "- @",
]
DEAD = ["% @", "<!-- @ -->", "Words <!-- @ --> words", "`` @ ``", "```python\n# @\n```"]


@given(st.lists(st.sampled_from(LIVE + DEAD), max_size=6))
def test_only_real_roles_are_computed_and_filled(pieces):
    roles = [piece.replace("@", f"{{eval}}`a{k} | b`") for k, piece in enumerate(pieces)]
    live = {f"a{k} | b": str(k) for k, piece in enumerate(pieces) if piece in LIVE}
    assert blocks.expressions("\n\n".join(roles)) == list(live)
    expected = [p.replace("@", str(k)) if p in LIVE else roles[k] for k, p in enumerate(pieces)]
    assert blocks.filled("\n\n".join(roles), live) == "\n\n".join(expected)


def test_a_result_that_was_not_computed_says_so_in_prose_and_in_maths():
    filled = blocks.filled("{eval}`a` and $x = {eval}`a`$", {})
    assert filled == r"(not computed) and $x = \text{(not computed)}$"


def test_the_reader_and_the_site_parse_the_same_myst():
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    assert set(config["parse"]["myst_enable_extensions"]) == blocks.EXTENSIONS


@pytest.mark.parametrize(
    ("chosen", "names"),
    [
        ("7", ["07-sample"]),
        ("07, models-8", ["07-sample", "models-08"]),
        ("course models", ["models-08", "course-3"]),
        ("exercises course-3", ["07-sample", "course-3"]),
    ],
)
def test_pages_are_chosen_by_name_or_kind(chosen, names):
    assert [page.name for page in read_pages(SAMPLE, chosen)] == names


@pytest.mark.parametrize("word", ["8", "70", "modles", "draft"])
def test_a_page_that_the_contents_lack_cannot_be_chosen(word):
    with pytest.raises(PageError, match=f"no page called '{word}'"):
        read_pages(SAMPLE, f"7 {word}")


def test_entries_are_chosen_by_any_label_whatever_is_wrong_with_other_pages(tmp_path):
    book = shutil.copytree(SAMPLE, tmp_path / "book")
    (book / "chapters" / "09-broken.md").write_text("# 9\n\n## 9H1 No dot\n")
    pages, labels = read_entries(book, ["7h1", "M8.3_a", "course-3"])
    assert len(pages) == 3 and labels == {"7H1", "m8.3_A", "course-3", "W3A", "W3B"}
    with pytest.raises(PageError, match="no entry or page 7H9"):
        read_entries(book, ["7H9"])
    with pytest.raises(PageError, match=r"09-broken\.md:3"):
        read_entries(book, ["9H1"])


def test_two_pages_cannot_share_a_key(tmp_path):
    book = shutil.copytree(SAMPLE, tmp_path / "book")
    (book / "chapters" / "07-twin.md").write_text(TITLE)
    with pytest.raises(PageError, match=r"07-twin\.md:1: .*07-sample"):
        read_pages(book)


def test_addresses_have_hyphens_for_dots_and_underscores():
    assert list(map(anchor, ["7H1", "m5.3_A", "W3A"])) == ["7h1", "m5-3-a", "w3a"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Refit m8.3.", "Refit @."),
        ("**m8.3's** slope (m8.3)", "**@'s** slope (@)"),
        ("| m8.3 |\n|---|\n| m8.3 |", "| @ |\n|---|\n| @ |"),
        ("```{differs} book\nNot m8.3\n```", "```{differs} book\nNot @\n```"),
        ("m8.30, m8.3b and am8.3", None),
        ("`m8.3` and $m8.3$", None),
        ("## 8H1. On m8.3", None),
        ("[see m8.3](https://example.org/m8.3) and {ref}`m8.3 <m8-3>`", None),
        ("```python\nfit(m8.3)\n```", None),
    ],
)
def test_a_models_name_is_linked_in_running_text_alone(text, expected):
    assert linked(text, {"m8-3"}) == (expected or text).replace("@", "{ref}`m8.3 <m8-3>`")
