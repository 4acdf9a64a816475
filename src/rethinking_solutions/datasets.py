"""The book's tables: finding them, reading them and checking their values."""

import contextlib
import difflib
import hashlib
import json
import re
import shutil
import tempfile
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from . import settings

TIMEOUT_SECONDS = 5
SIZE_LIMIT = 20 * 1024**2

_unreachable: set[str] = set()


class MissingDataError(OSError):
    """There is no local copy of a table, and it could not be downloaded."""


@dataclass(frozen=True)
class Entry:
    """One table of the catalogue. Those with no `address` are ours, and ship with the package."""

    name: str
    file: str
    about: str
    credit: str
    address: str | None = None
    thousands: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


@cache
def catalogue() -> dict[str, Entry]:
    """Give every table's entry, under its name in lower case."""
    listing = tomllib.loads((settings.BUNDLED / "catalogue.toml").read_text(encoding="utf-8"))
    addresses = listing.pop("addresses")
    return {
        name.lower(): Entry(name, address=addresses.get(fields.pop("source", None)), **fields)
        for name, fields in listing.items()
    }


@cache
def checksums() -> dict[str, Any]:
    """Give each table's file hash, number of rows and digest of every column."""
    return dict(json.loads((settings.BUNDLED / "checksums.json").read_text(encoding="utf-8")))


def find(name: str) -> Entry:
    """Look a table up by name, in any letter case."""
    wanted = re.sub(r"\.(csv|rda|r)$", "", name.strip().lower())
    if wanted not in catalogue():
        close = difflib.get_close_matches(wanted, catalogue()) or catalogue()
        choices = ", ".join(catalogue()[key].name for key in close)
        raise ValueError(f"No data set is called {name!r}. Did you mean one of: {choices}?")
    return catalogue()[wanted]


def load(name: str) -> pd.DataFrame:
    """Load one of the book's tables by its name in the R package, in any letter case.

    Looks in the folder `RETHINKING_DATA`, then in the cache, then downloads from a pinned address.
    A copy whose values differ from the book's is refused.
    """
    entry = find(name)
    if entry.address is None:
        return _checked(entry, settings.BUNDLED / "simulated" / entry.file)
    if (folder := settings.data_folder()) and folder.is_dir():
        for path in sorted(folder.iterdir()):
            if path.name.lower() == entry.file.lower():
                return _checked(entry, path)
    cached = cached_path(entry)
    with contextlib.suppress(OSError, ValueError):
        return _checked(entry, cached)
    with tempfile.TemporaryDirectory() as scratch:
        fresh = _download(entry, entry.address, scratch)
        with contextlib.suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(fresh, cached)
        return _checked(entry, fresh)


def cached_path(entry: Entry) -> Path:
    return settings.cache_folder() / "upstream-tables" / entry.file


def _download(entry: Entry, address: str, folder: str) -> Path:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    url, known_hash = address + entry.file, checksums()[entry.name]["sha256"]
    cause = "the network is unreachable, or the server stalls"
    try:
        if not _unreachable:
            fetch = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            return Path(pooch.retrieve(url, known_hash, entry.file, folder, downloader=fetch))
    except (requests.ConnectionError, requests.Timeout):
        _unreachable.add(address)
    except requests.HTTPError as error:
        cause = f"the server answered with an error ({error})"
    except (requests.RequestException, ValueError):
        cause = "the server sent something else, such as a web page or part of the file"
    raise MissingDataError(
        f"Cannot get the table {entry.name}: {cause}. Restart Python to try again, or save {url} "
        "into a folder and name that folder in the environment variable RETHINKING_DATA."
    )


def read(entry: Entry, path: Path) -> pd.DataFrame:
    """Parse a table's file, without checking its values."""
    if path.suffix.lower() == ".rda":
        import rdata

        (matrix,) = rdata.read_rda(path).values()
        rows, columns = (list(map(str, matrix[dim].values)) for dim in matrix.dims)
        return pd.DataFrame(matrix.values.astype(float), index=rows, columns=columns)
    if path.suffix.lower() == ".r":
        vectors = re.findall(r"(\w+)\s*<-\s*c\((.*?)\)", path.read_text("utf-8-sig"), re.DOTALL)
        return pd.DataFrame({name: list(map(int, text.split(","))) for name, text in vectors})
    separator = None if entry.address else ","
    cells = pd.read_csv(path, sep=separator, engine="python", encoding="utf-8-sig", dtype=str)
    cells = cells.dropna(how="all").rename(columns=str.strip).reset_index(drop=True)
    return cells.apply(_typed, thousands=entry.thousands)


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


def digests(entry: Entry, table: pd.DataFrame) -> dict[str, str]:
    """Digest the values of each column, or of a whole matrix with its labels."""
    parts: dict[str, Any] = (
        {"matrix": [*table.index, *table.columns, *table.to_numpy().ravel().tolist()]}
        if entry.file.endswith(".rda")
        else {
            str(name): table[name].tolist() for name in table if not str(name).startswith("Unnamed")
        }
    )
    texts = {
        name: "\n".join(value if isinstance(value, str) else f"{value:z.11g}" for value in values)
        for name, values in parts.items()
    }
    return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}


def _checked(entry: Entry, path: Path) -> pd.DataFrame:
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
    expected, found = checksums()[entry.name], digests(entry, table)
    if absent := [name for name in expected["columns"] if name not in found]:
        raise refusal(f"its first line does not name the columns {absent}")
    if len(table) != expected["rows"]:
        raise refusal(f"it has {len(table)} rows, not {expected['rows']}")
    if changed := [name for name, digest in expected["columns"].items() if found[name] != digest]:
        raise refusal(f"the values or their order differ in {changed}")
    return table if "matrix" in found else table[list(expected["columns"])]
