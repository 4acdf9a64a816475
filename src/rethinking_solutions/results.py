"""The object that fits come back as."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import xarray as xr

# The log-likelihood has the fitted table's index as coordinates, with names that begin so.
ROW_LABEL = "row_label_"


@dataclass(frozen=True)
class Origin:
    """What a fit came from. Copies share it; a pickle leaves it out, as a Bambi model needs."""

    model: Any = None
    rows: Any = None

    def __deepcopy__(self, _: Any) -> "Origin":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, ()


def origin(fit: xr.DataTree) -> Origin:
    """Give a fit's origin, which is empty for one that we did not make or that was saved."""
    found: Origin = fit["posterior"].encoding.get("origin", Origin())
    return found


class Fit(xr.DataTree):  # type: ignore[no-untyped-call]
    """A fitted model: the DataTree that ArviZ expects, which also remembers its `.model`.

    It can be copied, thinned with `.isel`, pickled, and saved with `.to_netcdf`. A pickled or
    saved fit has no `.model`, so give that to `link` and `sim` as `model=`.
    """

    __slots__ = ()

    @property
    def model(self) -> Any:
        return origin(self).model

    @property
    def rows(self) -> Any:
        return origin(self).rows

    def of_model(self, model: Any, rows: Any = None) -> "Fit":
        # xarray carries the encoding through copies and selections, and does not save it.
        self["posterior"].encoding["origin"] = Origin(model, rows)
        return self

    def to_netcdf(self, *arguments: Any, **options: Any) -> Any:
        return xr.DataTree.to_netcdf(self._savable(), *arguments, **options)

    def to_zarr(self, *arguments: Any, **options: Any) -> Any:
        return xr.DataTree.to_zarr(self._savable(), *arguments, **options)

    def _savable(self) -> "Fit":
        saved = self.copy()
        if isinstance(mode := self.attrs.get("mode"), pd.Series):
            saved.attrs = self.attrs | {"mode": mode.tolist(), "mode_names": mode.index.tolist()}
        return saved
