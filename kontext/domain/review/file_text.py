"""The text of a file that git does not compare, and the lines that differ between two versions.

Git takes a file for binary if it has one NUL, is UTF-16, or is marked `-diff`. A rule must still
see such a file, while a picture is none of its business.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from operator import eq

from kontext.domain.review.change import AddedLines
from kontext.domain.text import detect_encoding, split_lines

_SAMPLE_BYTES = 64 * 1024
_WIDE_ENCODINGS = ("utf_32_le", "utf_32_be", "utf_16_le", "utf_16_be")
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f]")
_LFS_POINTER = re.compile(rb"version https://\S+\noid sha256:\w{64}\nsize \d+\n")
_MOST_CONTROLS = 0.04  # as a share of the characters; compressed data has 11%
_STRAY_CONTROLS = 3  # that a file with lines may have, however short it is


def decode_leniently(data: bytes) -> str | None:
    """The text with `\\n` line ends, stray NULs and all. None for a binary or an LFS pointer."""
    if _LFS_POINTER.fullmatch(data) or data.startswith(b"%PDF-"):  # A PDF begins as text does.
        return None
    sample = data[:_SAMPLE_BYTES]
    wide = next((each for each in _WIDE_ENCODINGS if _is_wide_text(sample, each)), None)
    if not wide and _has_many_controls(sample.decode("latin-1")):
        return None
    encoding = wide or detect_encoding(data.replace(b"\0", b""))[1]
    return data.decode(encoding, errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")


def decode_version(data: bytes) -> str:
    """A whole file, with the lines that a patch gives it. Empty for a binary."""
    if b"\0" in data:
        return decode_leniently(data) or ""
    mark, encoding = detect_encoding(data)
    return data[len(mark) :].decode(encoding, errors="replace").replace("\r\n", "\n")


def _is_wide_text(sample: bytes, encoding: str) -> bool:
    """Almost any bytes decode as UTF-16, so the mark, ASCII or the line ends must vouch for it."""
    text = sample.decode(encoding, errors="replace")
    if _has_many_controls(text) or text.count("\ufffd") > len(text) * _MOST_CONTROLS + 1:
        return False
    plain = len(text.replace("\0", "").encode("ascii", errors="ignore"))
    has_its_lines = 2 * text.count("\n") > max(sample.count(b"\n"), 2)
    return text.startswith("\ufeff") or 2 * plain > len(text) or has_its_lines


def _has_many_controls(text: str) -> bool:
    others = len(text) - text.count("\0")
    allowed = others * _MOST_CONTROLS + _STRAY_CONTROLS * text.endswith("\n")
    return bool(text) and len(_CONTROL.findall(text)) >= allowed


def _count_shared(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def compare_lines(old: str, new: str) -> tuple[list[AddedLines], list[str]]:
    """The added and the removed lines, in linear time. A line that only moves is neither."""
    before, after = split_lines(old), split_lines(new)
    start = _count_shared(before, after)
    end = _count_shared(before[start:][::-1], after[start:][::-1])
    unused = Counter(before[start : len(before) - end])

    def find_added() -> Iterator[AddedLines]:
        for number, line in enumerate(after[start : len(after) - end], start + 1):
            if unused[line]:
                unused[line] -= 1
            else:
                yield AddedLines(number, f"{line}\n")

    return list(find_added()), list(unused.elements())
