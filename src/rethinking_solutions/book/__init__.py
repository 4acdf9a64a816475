"""The Sphinx extension and the commands that turn chapter pages into the site."""

from typing import Any


def setup(app: Any) -> dict[str, Any]:
    from .site.extension import register

    return register(app)
