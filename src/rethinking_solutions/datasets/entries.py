"""The catalogue: which tables there are, and what each must hold."""

import difflib
import json
import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .. import settings

SIZE_LIMIT = 20 * 1024**2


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
    if wanted in catalogue():
        return catalogue()[wanted]
    in_file = [key for key, one in catalogue().items() if Path(one.file).stem.lower() == wanted]
    close = in_file or difflib.get_close_matches(wanted, catalogue())
    choices = " or ".join(catalogue()[key].name for key in close)
    raise ValueError(
        f"No table is called {name!r}. {f'Did you mean {choices}? ' if close else ''}"
        "The book's page 'Exercises by data set' lists them all, "
        f"as does {settings.BUNDLED / 'catalogue.toml'}."
    )
