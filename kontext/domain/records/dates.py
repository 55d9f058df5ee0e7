"""Dates in the spellings that people use, as ISO dates."""

import re
from datetime import date

from kontext.domain.records.names import get_record_stem

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_GAP = r"[-–‑/., _]{1,3}"
_SPELLINGS = (
    rf"{_YEAR}(?:{_GAP}|年)(?P<month>\d\d?)(?:{_GAP}|月){_DAY}",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_DAY}(?: of |{_GAP})?{_MONTH}(?:{_GAP})?{_YEAR}",
    rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
    rf"{_MONTH} {{1,2}}{_DAY} [\d:]{{5,8}} (?:[a-z]{{3,4}} )?{_YEAR}",  # as git and `date` print it
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",  # nobody puts the month first with dots
    rf"(?P<either>\d\d?)[-/ ](?P<other>\d\d?)[-/ ]{_YEAR}",
)
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LONGEST = 200


def parse_dates(text: str) -> list[str]:
    """What the first date in the text can mean: nothing, one day, or two for `01/02/2024`."""
    if _ISO.fullmatch(text):
        return _format_iso(text[:4], text[5:7], text[8:])
    text = " ".join(text[:_LONGEST].lower().split())
    matches = (re.search(rf"(?<!\d){spelling}(?!\d)", text) for spelling in _SPELLINGS)
    first = min(filter(None, matches), key=lambda match: match.start(), default=None)
    if first is None:
        return []
    if "either" not in first.groupdict():
        return _format_iso(first["year"], first["month"], first["day"])
    year, either, other = first["year"], first["either"], first["other"]
    return sorted({*_format_iso(year, either, other), *_format_iso(year, other, either)})


def find_date_in_name(file: str) -> str | None:
    """The date in `2026-09-28-prices.md` or `20200924-use-madr.md`."""
    found = re.search(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)", get_record_stem(file))
    return next(iter(_format_iso(found[1], found[3], found[4])), None) if found else None


def _format_iso(year: str, month: str, day: str) -> list[str]:
    number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
    try:
        return [date(int(year), number, int(day)).isoformat()]
    except ValueError:
        return []
