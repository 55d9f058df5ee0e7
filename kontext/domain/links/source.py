"""The part of a file that is worth reading for links."""

import codecs

from kontext.domain.text import decode

_LONGEST_WORDED = 40_000  # A file's first characters say what it is about.
_LONGEST_WRITTEN_LINE = 2_000
_BINARY_PROBE = 8_000  # Git looks as far for a NUL.


def source_text(content: bytes) -> str:
    """A binary file gives no text. It is recognised first, because decoding is slow to give up."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in content[:_BINARY_PROBE] and not is_wide:
        return ""
    # In an encoding that is not known, such as GBK, citations and identifiers are still ASCII.
    return decode(content) or content.decode(errors="replace")


def written_start(text: str) -> str:
    """The start of a text, without minified lines or embedded data."""
    lines = text[:_LONGEST_WORDED].split("\n")
    return "\n".join(line for line in lines if len(line) <= _LONGEST_WRITTEN_LINE)
