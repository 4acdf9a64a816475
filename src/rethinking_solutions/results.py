"""The objects that fits and summaries come back as."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr


class Fit(xr.DataTree):  # type: ignore[no-untyped-call]
    """A fitted model: the DataTree that ArviZ expects, which also remembers its `.model`."""

    __slots__ = ("approximation", "model", "rows")
    model: Any
    rows: Any
    approximation: "Fit | None"

    def of_model(self, model: Any, rows: Any = None) -> "Fit":
        self.model, self.rows, self.approximation = model, rows, None
        return self


class Table(pd.DataFrame):
    """A DataFrame that keeps full precision, and shows only the digits worth reading."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def rounded(self) -> pd.DataFrame:
        plain = pd.DataFrame(self)
        spread = plain["sd"][plain["sd"] > 0].min() if "sd" in plain else np.nan
        usual = 2 if np.isnan(spread) else int(np.clip(1 - np.floor(np.log10(spread)), 2, 5))
        decimals = {"ess_bulk": 0, "ess_tail": 0, "r_hat": 3}
        decimals |= dict.fromkeys(["WAIC", "PSIS", "SE", "dWAIC", "dPSIS", "dSE"], 1)
        for column in plain.select_dtypes(float):
            template = f"{{:z.{decimals.get(str(column), usual)}f}}"
            plain[column] = plain[column].map(template.format, na_action="ignore").fillna("")
        return plain

    def __repr__(self) -> str:
        return repr(self.rounded())

    def _repr_html_(self) -> str:
        return self.rounded().to_html(border=0, max_rows=60)
