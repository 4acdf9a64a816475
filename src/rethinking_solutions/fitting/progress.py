"""A progress bar that appears only when a fit is slow."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

SECONDS_UNSEEN = 3.0


@contextmanager
def progress(task: str, unit: str, total: int | None = None) -> Iterator[Callable[[], object]]:
    """Give a function to call after each step. `RETHINKING_QUIET=1` hides the bar."""
    quiet = os.environ.get("RETHINKING_QUIET", "0") not in ("", "0")
    style = {"delay": SECONDS_UNSEEN, "leave": False, "miniters": 0, "mininterval": 0.3}
    with tqdm(desc=task, unit=f" {unit}", total=total, disable=quiet, **style) as bar:  # type: ignore[call-overload]
        # Compiling makes no steps, so a timer shows the bar if that is what takes long.
        timer = threading.Timer(SECONDS_UNSEEN + 0.1, bar.update, [0])
        timer.start()
        try:
            yield bar.update
        finally:
            timer.cancel()
