"""The table that summaries and comparisons come back as."""

from typing import Any

import numpy as np
import pandas as pd

FIXED_DECIMALS = {
    **{"ess_bulk": 0, "ess_tail": 0, "r_hat": 3},
    **dict.fromkeys(["WAIC", "PSIS", "SE", "dWAIC", "dPSIS", "dSE"], 1),
    **dict.fromkeys(["pWAIC", "pPSIS", "weight"], 2),
}
MOST_DECIMALS = 8


class Table(pd.DataFrame):
    """A DataFrame that keeps full precision, and shows only the digits worth reading."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def round(self, *args: Any, **kwargs: Any) -> pd.DataFrame:  # type: ignore[override]
        """Give a plain DataFrame, so that the digits asked for are not rounded again for show."""
        return pd.DataFrame(self).round(*args, **kwargs)

    def rounded(self) -> pd.DataFrame:
        """Give the table as it is shown, unless pandas' display options ask for other digits."""
        plain = pd.DataFrame(self)
        if pd.get_option("display.float_format") or pd.get_option("display.precision") != 6:
            return plain
        sds = plain["sd"] if list(plain).count("sd") == 1 else [None] * len(plain)
        for k, (name, column) in enumerate(self.items()):
            if column.dtype.kind == "f":
                cells = zip(column.astype(float), sds, strict=True)
                plain.isetitem(k, np.array([_shown(str(name), *cell) for cell in cells], object))
        return plain

    def __repr__(self) -> str:
        return repr(self.rounded())

    def _repr_html_(self) -> str:
        return self.rounded().to_html(border=0, max_rows=60)


def _shown(column: str, value: float, sd: Any) -> str:
    """Give two decimals, or enough for two digits of an estimate's sd, or else of the value."""
    if np.isnan(value):
        return ""
    is_estimate = column == "mean" or column.endswith("%")
    scale = sd if is_estimate and isinstance(sd, float) and 0 < sd < np.inf else abs(value)
    needed = int(max(2, 1 - np.floor(np.log10(scale)))) if 0 < scale < np.inf else 2
    decimals = FIXED_DECIMALS.get(column, needed)
    return f"{value:z.{decimals}f}" if decimals <= MOST_DECIMALS else f"{value:z.3g}"
