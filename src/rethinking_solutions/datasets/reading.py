"""Parsing a table's file, and checking its values."""

import csv
import hashlib
import io
import re
from pathlib import Path
from typing import Any

import pandas as pd

from .entries import SIZE_LIMIT, Entry, checksums

HEADER_WITHIN_LINES = 50


def read(entry: Entry, path: Path) -> pd.DataFrame:
    """Parse a table's file, without checking its values."""
    if path.suffix.lower() == ".rda":
        return _r_object(entry, path)
    text = path.read_text("utf-8-sig")
    if path.suffix.lower() == ".r":
        vectors = re.findall(r"(\w+)\s*<-\s*c\((.*?)\)", text, re.DOTALL)
        return pd.DataFrame({name: list(map(int, items.split(","))) for name, items in vectors})
    known = {_bare(name): name for name in checksums().get(entry.name, {}).get("columns", ())}
    lines = text.split("\n", HEADER_WITHIN_LINES)
    start, separator = _header(lines[:HEADER_WITHIN_LINES], set(known))
    cells = pd.read_csv(io.StringIO("\n".join(lines[start:])), sep=separator, dtype=str)
    cells = cells.rename(columns=lambda name: known.get(_bare(name), name.strip()))
    cells = cells.dropna(how="all").reset_index(drop=True)
    return cells.apply(_typed, thousands=entry.thousands)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _header(lines: list[str], known: set[str]) -> tuple[int, str]:
    """Find the first line, and the separator, that give the most of the known column names."""

    def merit(choice: tuple[int, str]) -> tuple[int, int, int]:
        number, separator = choice
        names = next(csv.reader([lines[number]], delimiter=separator))
        return len(known.intersection(map(_bare, names))), -number, len(names)

    return max(((k, separator) for k in range(len(lines)) for separator in ";,\t|"), key=merit)


def _r_object(entry: Entry, path: Path) -> pd.DataFrame:
    import rdata

    objects = rdata.read_rda(path)
    (found,) = [objects[entry.name]] if entry.name in objects else objects.values()
    if isinstance(found, pd.DataFrame):
        return pd.DataFrame({str(name): found[name].tolist() for name in found})
    rows, columns = (list(map(str, found[dim].values)) for dim in found.dims)
    return pd.DataFrame(found.values.astype(float), index=rows, columns=columns)


def _typed(cells: "pd.Series[Any]", thousands: str | None) -> "pd.Series[Any]":
    text = cells.str.strip()
    text = text.mask(text.isin(["", "NA"]))
    # Reading a comma as a decimal point is safe, since the values are checked afterwards.
    figures = text.str.replace(thousands, "") if thousands else text.str.replace(",", ".")
    try:
        numbers = figures.astype(float)
    except ValueError:
        return text
    return numbers.astype(int) if (numbers % 1 == 0).all() else numbers


def digests(table: pd.DataFrame) -> dict[str, str]:
    """Digest the values of each column, or of a whole matrix with its labels."""
    parts: dict[str, Any] = (
        {"matrix": [*table.index, *table.columns, *table.to_numpy().ravel().tolist()]}
        if not isinstance(table.index, pd.RangeIndex)
        else {
            str(name): table[name].tolist() for name in table if not str(name).startswith("Unnamed")
        }
    )
    texts = {
        name: "\n".join(value if isinstance(value, str) else f"{value:z.11g}" for value in values)
        for name, values in parts.items()
    }
    return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}


def read_checked(entry: Entry, path: Path) -> pd.DataFrame:
    """Parse a table's file, and refuse it unless its values are the book's."""

    def refusal(cause: str) -> ValueError:
        return ValueError(
            f"{path} is not the book's {entry.name} table: {cause}. Remove it or replace it with "
            "the original, or read your own version with pandas.read_csv."
        )

    if path.stat().st_size > SIZE_LIMIT:
        raise refusal(f"it is larger than {SIZE_LIMIT // 1024**2} MB")
    try:
        table = read(entry, path)
    except UnicodeError:
        raise refusal("it is not UTF-8 text (save it as CSV UTF-8)") from None
    except Exception as error:  # Three parsers, each with errors of its own.
        raise refusal(f"it cannot be read as one ({error})") from None
    expected, found = checksums()[entry.name], digests(table)
    if absent := [name for name in expected["columns"] if name not in found]:
        raise refusal(f"it has no header that names the columns {absent}")
    if len(table) != expected["rows"]:
        raise refusal(f"it has {len(table)} rows, not {expected['rows']}")
    if changed := [name for name, digest in expected["columns"].items() if found[name] != digest]:
        raise refusal(f"the values or their order differ in {changed}")
    return table if "matrix" in found else table[list(expected["columns"])]
