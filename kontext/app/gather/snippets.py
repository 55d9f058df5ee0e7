"""Taking the secrets out of the few matches that a search shows, each judged by its whole file."""

from collections.abc import Iterable, Iterator

from kontext.app.gather.topology import Call
from kontext.domain.search.hits import Match
from kontext.domain.search.units import Unit, document_units
from kontext.domain.secrets import redact, redact_lines


def redact_matches(call: Call, matches: Iterable[Match]) -> Iterator[Match]:
    for match in matches:
        unit, allowed = match.unit, match.knowledge.settings.allowed_secrets
        if match.category == "doc":
            unit = _redact_section(call, match)
        elif match.entry and match.entry.quotes_code:
            from kontext.app.gather.quotes import QuoteJudge

            unit = unit._replace(body=QuoteJudge(call, match.knowledge).redact(unit.body))
        title, _, body = redact(unit.message, allowed, keep_lines=True)[0].partition("\n")
        yield match._replace(unit=unit._replace(title=title, body=body))


def _redact_section(call: Call, match: Match) -> Unit:
    """Parsing is slow, so the document is split again only if the section has a secret."""
    unit, allowed = match.unit, match.knowledge.settings.allowed_secrets
    text = call.reader(match.knowledge.view).text(match.name)
    own = unit.body.strip().split("\n")
    start, end = max(text.find(own[0]), 0), text.rfind(own[-1])
    first = max(text.count("\n", 0, start) - 2, 1)  # with the heading
    last = text.count("\n", 0, end if end >= start else len(text)) + 1
    if redact_lines(text, first, last, allowed) == text.split("\n")[first - 1 : last]:
        return unit
    parts = document_units(match.name, redact(text, allowed, keep_lines=True)[0])
    # A section is not found again if its very heading was part of a secret.
    whole_file = unit._replace(title=match.name, body="", anchor="")
    return next((part for part in parts if part.anchor == unit.anchor), whole_file)
