"""Recording answers, the key that holds them, and checking a reader's numbers."""

from typing import Any

ANSWER_MIME = "application/vnd.rethinking.answer+json"

Answer = dict[str, Any]
