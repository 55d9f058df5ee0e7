"""Plain text: decoding it, folding it for search, and making it safe to print."""

import codecs
import re
import unicodedata

# Controls, lone surrogates and bidirectional overrides: what can forge or hide terminal output.
_UNPRINTABLE = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # the last is what Windows calls ANSI
# Letters that Unicode does not split into a base and an accent, and ё, which FTS5 leaves alone.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("łŁøØđĐðÐıёЁ", "lLoOdDdDiеЕ", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
)


def detect_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, possibly empty, and the encoding of what follows it.

    An edit that writes both back keeps the file's mark and byte order.
    """
    # UTF-8 is not put to the library, which takes some of it (`→ ✓ ✗`) for cp1252, and whose
    # import would slow every hook.
    if data.startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8, "utf_8"
    if data.decode(errors="ignore").encode() == data:
        return b"", "utf_8"
    from charset_normalizer import from_bytes

    # With any finite threshold, a short text that is rich in symbols is taken for binary.
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf")).best()
    if best is None:
        return b"", "utf_8"  # The bytes are no text, which decoding them will show.
    if not best.bom:
        return b"", best.encoding
    encoding = best.encoding + ("_le" if data[0] == 0xFF else "_be")
    return "\ufeff".encode(encoding), encoding


def decode(data: bytes, detected: tuple[bytes, str] | None = None) -> str | None:
    """The text of a file with `\\n` line ends, or None if it is not text."""
    mark, encoding = detected or detect_encoding(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        return None
    if "\0" in text:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def simplify_letters(text: str) -> str:
    """The text with `ł` as `l`, `ß` as `ss` and so on. Case and other accents stay."""
    return text.translate(_PLAIN_LETTERS)


def fold_text(text: str) -> str:
    """The text without case and accents, as searches compare it: `Łódź` is `lodz`."""
    if text.isascii():
        return text.lower()
    letters = simplify_letters(unicodedata.normalize("NFKD", text).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def make_printable(text: str) -> str:
    """The text with everything that a terminal would obey replaced."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(f"[{_UNPRINTABLE}]", "\ufffd", text)


def fit_line(text: str, longest: int | None = None) -> str:
    """The text as one printable line, so that it cannot pose as a section of an answer."""
    line = text if text.isprintable() else make_printable(" ".join(text.split()))
    if longest is not None and len(line) > longest:
        return line[: longest - 3].rstrip() + "..."
    return line


def count_quarter_tokens(text: str) -> int:
    """A size in quarters of a token: 1 for ASCII, 4 for CJK, 2 for the scripts between."""
    if text.isascii():
        return len(text)
    return sum(1 if char < "\x80" else 2 if char < "\u1100" else 4 for char in text)


def format_count(number: int, singular: str, plural: str = "") -> str:
    """`1 entry`, `2 entries`."""
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def split_lines(text: str) -> list[str]:
    """Lines as git counts them; `splitlines` also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []
