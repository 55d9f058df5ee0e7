"""The steps of a conversation, into which each host's module turns the rows of its transcripts."""

import re
from typing import NamedTuple

from kontext.domain.hosts.fields import Fields, get_text

HOOK_PREFIX = "kontext:"  # begins a hook's request, which a host may replay as the user's words
_LONGEST_READ = 200_000
# These patterns are compiled on first use, because hooks import this module.
# Hosts name their wrappers like `system-reminder` or `user_instructions`; HTML's tags are one word.
_WRAPPED = r"(?s)<([A-Za-z]++[-_][\w -]*+|skill|INSTRUCTIONS)\b[^<>]*+>.*?(?:</\1>|\Z)"
_INJECTED = (
    r"<[A-Za-z][^<>\n]*+>|# AGENTS\.md instructions|This session is being continued|Caveat: "
    r"|\w+ hook (?:feedback|blocking|error)|Base directory for this skill|Another language model"
    rf"|Warning: apply_patch|System: |Here is the user's editor context|{HOOK_PREFIX}"
)
_AFTER_CONTEXT = r"(?s)# (?:Context from my IDE|Files mentioned).*## My request.*?:"


class Entered(NamedTuple):
    """Where and when the steps that follow took place, as far as the row says."""

    folder: str
    time: str = ""


class Delegated(NamedTuple):
    """The whole conversation is a subagent's, whose user is another agent."""


class Said(NamedTuple):
    text: str
    id: str = ""  # set by hosts that may write the same message twice


class Replied(NamedTuple):
    text: str


class Called(NamedTuple):
    id: str
    tool: str
    arguments: Fields


class Finished(NamedTuple):
    id: str
    has_failed: bool


class Refused(NamedTuple):
    id: str
    words: str = ""


class Interrupted(NamedTuple):
    """The user stopped the agent."""


TurnStep = Entered | Delegated | Said | Replied | Called | Finished | Refused | Interrupted


def extract_typed_words(parts: list[str]) -> str:
    """A message in the user's name, without what the host, a hook or a file added to it."""
    kept = []
    for part in parts:
        text = part[:_LONGEST_READ]
        if context := re.match(_AFTER_CONTEXT, text):
            text = text[context.end() :]
        if (text := re.sub(_WRAPPED, "", text).strip()) and not re.match(_INJECTED, text):
            kept.append(text)
    return "\n".join(kept)


def list_blocks(value: object) -> list[Fields]:
    """The blocks of a message's content. A bare string is one block of text."""
    items = value if isinstance(value, list) else [value]
    blocks = ({"text": item} if isinstance(item, str) else item for item in items)
    return [block for block in blocks if isinstance(block, dict)]


def list_texts(value: object) -> list[str]:
    return [text for block in list_blocks(value) if (text := get_text(block, "text"))]


def describe_row(row: Fields | None) -> str:
    """What the first row of an unknown format looks like, without a word of what was said in it."""
    if row is None:
        return "no line of it is a JSON object"
    return f"its first row has the fields {', '.join(name[:30] for name in list(row)[:8])}"
