"""What the book's pages import, as `rs`: data, checked fits, summaries, DAGs and figures."""

from typing import Any

import lazy_loader
import wrapt

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


@wrapt.when_imported("bambi")
def _refuse_unused_priors(bambi: Any) -> None:
    # A Bambi model forgets a prior that matches no term, so only its constructor can refuse one.
    bambi.config["UNUSED_PRIORS"] = "error"
