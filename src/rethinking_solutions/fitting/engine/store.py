"""Finished draws on disk. An entry that cannot be read or written is simply sampled again."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...settings import cache_folder

SIZE_LIMIT = 5 * 1024**3
# The cache may be pointed at a folder of the user's, so only files named like ours are removed.
PREFIX = "stored-fit-"
Arrays = dict[str, NDArray[Any]]


def _path(key: str) -> Path:
    return cache_folder() / "fits" / f"{PREFIX}{key}.npz"


def entries() -> list[Path]:
    """List the stored fits, with any that a killed process left half written."""
    return list(_path("").parent.glob(f"{PREFIX}*"))


def read(key: str) -> Arrays | None:
    """Give the stored arrays, or None if they are absent or damaged."""
    try:
        with _path(key).open("rb") as file:
            arrays = dict(np.load(file, allow_pickle=False))
    except Exception:  # A damaged zip file can raise almost anything.
        return None
    with contextlib.suppress(OSError):
        os.utime(_path(key))
    return arrays


def write(key: str, arrays: Arrays) -> None:
    """Store arrays in one atomic step, then drop the least recently used beyond the size limit."""
    folder = _path(key).parent
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=PREFIX, delete_on_close=False) as file:
            np.savez(file, allow_pickle=False, **arrays)
            file.close()
            Path(file.name).replace(_path(key))
        sizes = [(path.stat(), path) for path in entries()]
        total = 0
        for status, path in sorted(sizes, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if total > SIZE_LIMIT:
                path.unlink()
