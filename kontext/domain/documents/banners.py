"""A status that is announced rather than labelled. It counts only if no field states one."""

import re
from collections.abc import Iterable, Sequence

from kontext.domain.documents.fields import Field, as_word
from kontext.domain.documents.languages import meanings
from kontext.domain.documents.markdown_fields import LABELLED_LINE
from kontext.domain.knowledge.entry import INACTIVE_STATUSES
from kontext.domain.text import folded

_CALLOUT = r"(?i)[\W_]*+(?:(?:note|warning|caution|important|danger|update)\b[\W_]*+)?"
_SENTENCE = (
    r"(?i)this (?:ADR|decision|record|document) "
    r"(?:is|was|has been)(?: now)? [*_]*+(?:super[sc]eded|deprecated|reverted|rejected)"
    r"|super[sc]eded[*_]*+ by[*_:]*+ (?:\[|ADR)"
)
_ONE_WORD = r"([^\W\d_]++)[*_`\"\]]*+ *+(?:$|[:：.!—–(]|- )"
_WRAPPERS = ("meta", "metadata", "adr", "decision", "params", "extra")
_NESTED_STATUS = r"(?im)(?:^[ \t]++|[{,] *+)status:([^,}\n]++)"


def banner_in(preamble: Iterable[str]) -> str:
    """`This ADR was superseded` anywhere above the first section, or a stamp below the title."""
    is_on_top = True
    for line in filter(None, preamble):
        text = re.sub(_CALLOUT, "", line, count=1)
        if re.match(_SENTENCE, text) or (is_on_top and _is_a_stamp(line, text)):
            return text
        is_on_top = is_on_top and (not text or LABELLED_LINE.match(line) is not None)
    return ""


def _is_a_stamp(line: str, text: str) -> bool:
    """`> **Deprecated**: see ADR-3`, but not `**Rejected:** Redis`, which names an alternative."""
    if (word := re.match(_ONE_WORD, text)) is None:
        return False
    is_alone = not any(map(str.isalnum, text[word.end() :]))
    status = meanings(*INACTIVE_STATUSES).get(folded(word[1]))
    if is_alone:
        return status is not None or word[1].lower() in ("draft", "proposed")
    return status is not None and (status != "rejected" or line.startswith(">"))


def banner_among(metadata: Sequence[Field]) -> str:
    """What a site generator's front matter says: a nested `status`, or `deprecated: true`."""
    nested = (re.search(_NESTED_STATUS, f.raw) for f in metadata if f.name in _WRAPPERS)
    flags = (f for f in metadata if f.name in ("deprecated", "draft"))
    said = [as_word(found[1]) for found in nested if found]
    return next(iter(said + [f.name for f in flags if as_word(f.raw).lower() == "true"]), "")


def ending_among(metadata: Sequence[Field]) -> str | None:
    """Some teams keep `status: accepted` for good, and add `implementation: superseded` later."""
    said = (folded(as_word(f.raw)) for f in metadata if f.name == "implementation")
    return next(map(meanings(*INACTIVE_STATUSES).get, said), None)
