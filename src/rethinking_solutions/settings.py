"""Where things are kept, and the environment variables that move them."""

import os
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
CHECKOUT = PACKAGE.parents[1] if PACKAGE.parent.name == "src" else None
BUNDLED = CHECKOUT / "data" if CHECKOUT else PACKAGE / "bundled"

LIBRARIES = (
    "arviz", "arviz-stats", "bambi", "formulae", "networkx", "numba", "numpy", "nutpie",
    "pandas", "plotly", "pymc", "pytensor", "scipy", "xarray",
)  # fmt: skip


def cache_folder() -> Path:
    """Give the folder for downloaded tables and stored fits."""
    chosen = os.environ.get("RETHINKING_CACHE")
    default = platformdirs.user_cache_path("rethinking-solutions")
    return Path(chosen).expanduser().resolve() if chosen else default


def data_folder() -> Path | None:
    """Give the folder of the user's own copies of the upstream tables, if there is one."""
    if chosen := os.environ.get("RETHINKING_DATA"):
        return Path(chosen).expanduser().resolve()
    return CHECKOUT.parent / "shared" / "data" / "upstream" if CHECKOUT else None


def seed_shift() -> int:
    """Give the number that is mixed into every seed."""
    text = os.environ.get("RETHINKING_SEED_SHIFT", "").strip() or "0"
    if not text.isdecimal():
        raise ValueError(f"RETHINKING_SEED_SHIFT must be a whole number, 0 or more, not {text!r}.")
    return int(text)


@cache
def library_versions() -> dict[str, str]:
    """Give the versions of the libraries that results depend on."""
    return {name: version(name) for name in LIBRARIES}
