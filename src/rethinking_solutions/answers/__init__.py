"""Recording answers, the key that holds them, and checking a reader's numbers."""

ANSWER_MIME = "application/vnd.rethinking.answer+json"
