"""The book's tables: their catalogue, and getting, reading and checking them."""

from .downloading import MissingDataError
from .entries import Entry, catalogue, checksums, find
from .loading import cached_path, gather, load
from .reading import digests, read

__all__ = [
    "Entry", "MissingDataError",
    "cached_path", "catalogue", "checksums", "digests", "find", "gather", "load", "read",
]  # fmt: skip
