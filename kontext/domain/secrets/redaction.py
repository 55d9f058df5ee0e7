"""Running every rule over a text, and replacing the secrets that they find.

What gives a secret away may stand on another line: the name above a value, or the first line of a
private key. So an excerpt is never judged by itself. It is cut with `redact_lines`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

UNCHECKED = "[redacted: unchecked]"  # stands for text whose file could not be read

_ROUNDS = 8
_REACH = 4000  # characters; a rule looks no further than this from the line of a secret
# The rules for these texts can reach further, so a file that holds one is scanned whole.
_FAR_REACHING = ("PRIVATE KEY", "Private-Lines:", '"kty')
_MARK = r"\[redacted: [a-z-]++\]"


class Secret(NamedTuple):
    rule: str
    line: int  # counted from 1
    start: int
    end: int


def find_secrets(text: str, allowed: Sequence[str] = ()) -> list[Secret]:
    """The secrets in order. An `allowed` item is a secret's whole text, with `*` for any part."""
    return _select_secrets(text, _scan_with_every_rule(text), allowed)


def find_evident_secrets(text: str, allowed: Sequence[str] = ()) -> list[Secret]:
    """Only private keys and vendors' tokens. Ordinary tests have passwords and sample JWTs."""
    from kontext.domain.secrets import formats

    tokens = (each for each in formats.find_tokens(text) if each[0] != "jwt")
    return _select_secrets(text, [*tokens, *formats.find_private_keys(text)], allowed)


def _select_secrets(
    text: str, spans: Iterable[tuple[str, int, int]], allowed: Sequence[str]
) -> list[Secret]:
    found: list[Secret] = []
    line, counted_to, covered_to = 1, 0, 0
    # Of two rules that begin at one place, the longer wins, and then the more specific.
    for rule, start, end in sorted(spans, key=lambda each: (each[1], -each[2])):
        if end <= covered_to:
            continue
        start, covered_to = max(start, covered_to), end
        if not any(_matches_allowed(text[start:end], item) for item in allowed):
            line, counted_to = line + text.count("\n", counted_to, start), start
            found.append(Secret(rule, line, start, end))
    return found


def redact(text: str, allowed: Sequence[str] = (), *, keep_lines: bool = False) -> tuple[str, int]:
    """The text with each secret replaced by the name of its rule, and how many there were."""
    count = 0
    # Taking one secret out can lay bare another that was glued to it.
    for _ in range(_ROUNDS):
        secrets = find_secrets(text, allowed)
        if not secrets:
            break
        text, count = replace_secrets(text, secrets, keep_lines=keep_lines), count + len(secrets)
    return text, count


def replace_secrets(text: str, secrets: Sequence[Secret], *, keep_lines: bool = False) -> str:
    """With `keep_lines`, each line of a secret is replaced by itself, so that no line moves."""
    pieces, position = [], 0
    for secret in secrets:
        mark = f"[redacted: {secret.rule}]"
        if keep_lines:
            mark = re.sub(r"\S.*", mark, text[secret.start : secret.end])
        pieces += [text[position : secret.start], mark]
        position = max(position, secret.end)
    return "".join(pieces) + text[position:]


def redact_lines(text: str, first: int, last: int, allowed: Sequence[str] = ()) -> list[str]:
    """Return some lines of a file, counted from 1, with its secrets redacted.

    The rest of the file is used to recognise them.
    """
    from kontext.domain.secrets.kubernetes import holds_kubernetes_secret

    lines = text.split("\n")
    if not any(sign in text for sign in _FAR_REACHING) and not holds_kubernetes_secret(text):
        # Scanning is slow, so a long file is cut down to the lines that can matter.
        top, bottom = _widen_over_words(lines, first, last)
        start = sum(len(line) + 1 for line in lines[: top - 1])
        end = start + sum(len(line) + 1 for line in lines[top - 1 : bottom])
        skipped = text.count("\n", 0, max(start - _REACH, 0))
        text = "\n".join(lines[skipped : text.count("\n", 0, end + _REACH) + 1])
        first, last = first - skipped, last - skipped
    return redact(text, allowed, keep_lines=True)[0].split("\n")[first - 1 : last]


def _widen_over_words(lines: Sequence[str], first: int, last: int) -> tuple[int, int]:
    """A wrapped value may be of any length, with a word and perhaps an operator on each line."""
    while 1 < first <= len(lines) and len(lines[first - 1].split()) <= 2:
        first -= 1
    while 0 < last < len(lines) and len(lines[last - 1].split()) <= 2:
        last += 1
    return first, last


def redact_in_place(text: str, lines: tuple[int, int] | None, allowed: Sequence[str] = ()) -> str:
    """Redact a file so that each line keeps its number. With `lines`, only those may be shown."""
    every = text.split("\n")
    first, last = (max(min(lines), 1), max(lines)) if lines else (1, len(every))
    every[first - 1 : last] = redact_lines(text, first, last, allowed)
    return "\n".join(every)


def redact_diff(diff: str, old: str, new: str, allowed: Sequence[str] = ()) -> str:
    """One file's unified diff, with each line judged by the side of the file that it is from."""

    def pair_lines(text: str) -> dict[int, tuple[str, str]]:
        redacted = redact(text, allowed, keep_lines=True)[0].split("\n")
        return dict(enumerate(zip(text.split("\n"), redacted, strict=True), 1))

    safe = {"-": pair_lines(old), "+": pair_lines(new)}
    numbers: dict[str, int] = {}
    shown = []
    for line in diff.split("\n"):
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)\S* @@", line):
            # What git adds after the numbers is a line from further up in the file.
            line, numbers = hunk[0], {"-": int(hunk[1]), "+": int(hunk[2])}
        elif numbers and line[:1] in ("-", "+", " "):
            line, versions = line[0] + line[1:].removeprefix("\ufeff"), []
            for sign in line[0].strip() or "-+":
                plain, redacted = safe[sign].get(numbers[sign], (None, ""))
                versions.append(redacted if plain == line[1:] else UNCHECKED)
                numbers[sign] += 1
            line = line[0] + next((each for each in versions if each != line[1:]), line[1:])
        shown.append(line)
    return "\n".join(shown)


def count_redacted(text: str) -> int:
    """Count the redaction marks in a text. A key of many lines counts once."""
    return len(re.findall(rf"({_MARK})(?:\s++\1)*+", text))


def _scan_with_every_rule(text: str) -> Iterator[tuple[str, int, int]]:
    from kontext.domain.secrets import formats, kubernetes, named, places

    for rule in (
        formats.find_tokens,
        formats.find_private_keys,
        places.find_in_urls,
        places.find_in_commands,
        places.find_in_continued_lines,
    ):
        yield from rule(text)
    yield from named.find_named_values(text)
    yield from kubernetes.find_in_manifests(text)


def _matches_allowed(secret: str, pattern: str) -> bool:
    if "*" not in pattern:
        return secret == pattern
    first, *middle, last = pattern.split("*")
    position = len(first)
    for piece in middle:
        position = secret.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return secret.startswith(first) and secret[position:].endswith(last)
