"""The objects that fits and summaries come back as."""

from typing import Any

import numpy as np
import pandas as pd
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


class Table(pd.DataFrame):
    """A DataFrame that keeps full precision, and shows only the digits worth reading."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def rounded(self) -> pd.DataFrame:
        plain = pd.DataFrame(self)
        usual = [_decimals(sd) for sd in plain["sd"]] if "sd" in plain else [2] * len(plain)
        fixed = {"ess_bulk": 0, "ess_tail": 0, "r_hat": 3}
        fixed |= dict.fromkeys(["WAIC", "PSIS", "SE", "dWAIC", "dPSIS", "dSE"], 1)
        for column in plain.select_dtypes(float):
            plain[column] = [
                "" if np.isnan(value) else f"{value:z.{fixed.get(str(column), decimals)}f}"
                for value, decimals in zip(plain[column], usual, strict=True)
            ]
        return plain

    def __repr__(self) -> str:
        return repr(self.rounded())

    def _repr_html_(self) -> str:
        return self.rounded().to_html(border=0, max_rows=60)


def _decimals(sd: Any) -> int:
    """Give two decimals, or more where the sd would otherwise show a single digit or none."""
    is_usable = isinstance(sd, float) and 0 < sd < np.inf
    return int(np.clip(1 - np.floor(np.log10(sd)), 2, 6)) if is_usable else 2
