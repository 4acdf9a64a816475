"""Whether a fit can be trusted."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from ..summaries import convergence, scalar_chains

MAX_R_HAT = 1.01
MIN_EFFECTIVE_DRAWS = 400


class FitError(RuntimeError):
    """The draws or the approximation cannot be trusted."""


@dataclass(frozen=True)
class Diagnosis:
    """The worst R-hat and the fewest effective draws (bulk or tail) over all parameters."""

    r_hat: float
    effective_draws: float
    divergences: int
    worst: str

    @property
    def mixed(self) -> bool:
        return self.r_hat <= MAX_R_HAT and self.effective_draws >= MIN_EFFECTIVE_DRAWS

    @property
    def passed(self) -> bool:
        return self.mixed and not self.divergences

    def __repr__(self) -> str:
        r_hat, count = np.ceil(1000 * self.r_hat) / 1000, np.floor(self.effective_draws)
        divergences = f"{self.divergences or 'no'} divergence{'s' * (self.divergences != 1)}"
        if self.passed:
            phrases = [f"R-hat at most {r_hat:.3f}", f"at least {count:.0f} effective draws"]
        else:
            phrases = [f"an R-hat as high as {r_hat:.3f}"] * (not self.r_hat <= MAX_R_HAT)
            phrases += [f"as few as {count:.0f} effective draws"] * int(count < MIN_EFFECTIVE_DRAWS)
        *others, last = phrases + [divergences] * bool(self.passed or self.divergences)
        return f"{', '.join(others)} and {last}" if others else last


def diagnose(*fits: xr.DataTree) -> Diagnosis:
    """Sum up the diagnostics of one or more fits.

    Printed, the result reads as a phrase: all three diagnostics if they pass, else those that fail.
    """
    if not fits or any("sample_stats" not in fit for fit in fits):
        raise ValueError(
            "diagnose needs results of rs.fit; a quadratic approximation has no chains."
        )
    r_hats, counts = [], []
    for fit in fits:
        large = fit["posterior"].to_dataset().filter_by_attrs(computed="when read").data_vars
        names = [str(name) for name in fit["posterior"].data_vars if name not in large]
        table = convergence(scalar_chains(fit, names)).dropna(how="all")
        if table.empty:
            table.loc["every parameter"] = [0, 0, np.inf]
        r_hats.append(table["r_hat"].fillna(np.inf).max())
        effective = table[["ess_bulk", "ess_tail"]].fillna(0).min(axis=1)
        counts.append((float(effective.min()), str(effective.idxmin())))
    divergences = sum(int(fit["sample_stats"]["diverging"].sum()) for fit in fits)
    return Diagnosis(float(max(r_hats)), min(counts)[0], divergences, min(counts)[1])
