"""What a question is after, which says what kind of text is likely to answer it."""

import re
from typing import Literal

Intent = Literal["anything", "reason", "trouble"]

_LONGEST_READ = 400
_REASON = re.compile(r"\W*+(?:why|how come)\b|.*\b(?:rationale|reason (?:for|behind|why))\b")
_ADVICE = re.compile(r"\W*+(?:how (?:do|can|should|to)|(?:can|should|may|must|do) (?:i|we))\b")
_TROUBLE = re.compile(
    r"\b(?:bugs?|crash\w*+|fail(?:s|ed|ing|ures?)?|errors?|wrong(?:ly)?|incorrect(?:ly)?|broken?"
    r"|breaks|hangs?|hanging|hung|stuck|leak\w*+|missing|lost|warnings?|regress\w++|flaky|fix\w*+"
    r"|traceback|segfault|panic\w*+|deadlock\w*+|corrupt\w*+|unexpected\w*+|ignored|twice"
    r"|(?:does|do|did|is|was|are|were|wo|ca)n['’]?t|not|no longer|was|were|did|had|gave)\b"
)


def intent_of(query: str) -> Intent:
    """It goes by English cues. "How do I handle errors?" asks for advice, and is no trouble."""
    text = query[:_LONGEST_READ].lower()
    if _REASON.match(text):
        return "reason"
    return "trouble" if _TROUBLE.search(text) and not _ADVICE.match(text) else "anything"
