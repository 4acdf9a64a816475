"""Getting a table from the nearest place that has it."""

import contextlib
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd

from .. import settings
from .downloading import MissingDataError, download
from .entries import Entry, catalogue, find
from .reading import read_checked


def load(name: str) -> pd.DataFrame:
    """Load one of the book's tables by its name in the R package, in any letter case.

    Looks in the folder `RETHINKING_DATA`, then in the cache, then downloads from a pinned address.
    A copy whose values differ from the book's is refused.
    """
    entry = find(name)
    if entry.address is None:
        return read_checked(entry, settings.BUNDLED / "simulated" / entry.file)
    return _obtain(entry)[0]


def gather(folder: Path) -> None:
    """Put every upstream file in `folder`, downloading only those that are not at hand.

    Files already there are checked, and never overwritten.
    """
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    missing = defaultdict(list)
    for entry in {one.file: one for one in catalogue().values() if one.address}.values():
        try:
            if present := _copy_in(folder, entry):
                read_checked(entry, present)
            else:
                _write(folder / entry.file, _obtain(entry)[1])
        except MissingDataError as error:
            missing[f"{error.cause}."].append(entry.file)
        except ValueError as error:
            missing[str(error)].append(entry.file)
    if missing:
        causes = [f"- {', '.join(files)}: {cause}" for cause, files in missing.items()]
        remedy = "Run `make data` again to fetch only these."
        raise MissingDataError("\n".join([f"{folder} still lacks:", *causes, remedy]))


def cached_path(entry: Entry) -> Path:
    return settings.cache_folder() / "upstream-tables" / entry.file


def _obtain(entry: Entry) -> tuple[pd.DataFrame, bytes]:
    """Give an upstream table, and the bytes of the file that it was read from."""
    if own := _copy_in(settings.data_folder(), entry):
        return read_checked(entry, own), own.read_bytes()
    cached = cached_path(entry)
    with contextlib.suppress(OSError, ValueError):
        return read_checked(entry, cached), cached.read_bytes()
    content = download(entry)
    with contextlib.suppress(OSError):
        _write(cached, content)
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(scratch, entry.file)
        fresh.write_bytes(content)
        return read_checked(entry, fresh), content


def _copy_in(folder: Path | None, entry: Entry) -> Path | None:
    paths = sorted(folder.iterdir()) if folder and folder.is_dir() else []
    return next((path for path in paths if path.name.lower() == entry.file.lower()), None)


def _write(path: Path, content: bytes) -> None:
    """Write a whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content)
        draft.replace(path)
