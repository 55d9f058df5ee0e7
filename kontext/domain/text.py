"""Text as people save it, and as it is safe to show."""

import codecs
import re

# Controls, lone surrogates and bidirectional overrides: what can forge or hide terminal output.
_UNPRINTABLE = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, possibly empty, and the encoding of what follows it."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    try:
        data.decode()
    except UnicodeDecodeError:
        return b"", "cp1252"  # what Windows editors call ANSI
    return b"", "utf-8"


def decode(data: bytes) -> str | None:
    """The text of a file with `\\n` line ends, or None if it is not text."""
    mark, encoding = encoding_of(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        return None
    if "\0" in text:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """The text with everything that a terminal would obey replaced."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(f"[{_UNPRINTABLE}]", "\ufffd", text)


def one_line(text: str, longest: int | None = None) -> str:
    """The text as one printable line, so that it cannot pose as a section of an answer."""
    line = text if text.isprintable() else printable(" ".join(text.split()))
    if longest is not None and len(line) > longest:
        return line[: longest - 3].rstrip() + "..."
    return line


def quarter_tokens(text: str) -> int:
    """A size in quarters of a token: 1 for ASCII, 4 for CJK, 2 for the scripts between."""
    if text.isascii():
        return len(text)
    return sum(1 if char < "\x80" else 2 if char < "\u1100" else 4 for char in text)


def counted(number: int, singular: str, plural: str = "") -> str:
    """`1 entry`, `2 entries`."""
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def lines_of(text: str) -> list[str]:
    """Lines as git counts them; `splitlines` also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []
