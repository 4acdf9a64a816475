"""The object that fits come back as."""

from typing import Any

import xarray as xr


class Fit(xr.DataTree):  # type: ignore[no-untyped-call]
    """A fitted model: the DataTree that ArviZ expects, which also remembers its `.model`."""

    __slots__ = ("approximations", "model", "rows")
    model: Any
    rows: Any
    approximations: dict[int, "Fit"]

    def of_model(self, model: Any, rows: Any = None) -> "Fit":
        self.model, self.rows, self.approximations = model, rows, {}
        return self
