"""Sentences of a record, and whether one says anything when it is read apart from the rest."""

import re

from kontext.domain.documents.languages import spellings
from kontext.domain.text import quarter_tokens

_SENTENCE_END = r"`[^`]*+`|\([^()]*+\)|（[^（）]*+）|(?P<end>[.!?][\"”']?(?= [^a-z])|。)"
_ABBREVIATION = r"(?i)\b(?:e\.g|i\.e|vs|cf|incl|approx|no|fig|[a-z])\.$"
_ELSEWHERE = r"(?:below|above|(?:this|the following|the next) \w++|(?:the )?[\w -]{0,30}sections?)"
_POINTER = (
    r"(?i)(?:see|refer to|for (?:more )?details|details (?:are|follow))\b|详见|参见"
    rf"|(?:\w++ ){{0,4}}(?:described|detailed|outlined|specified|listed|shown) (?:in )?{_ELSEWHERE}"
    r"|(?:tbd|todo|n/a|none|\{[^{}]*+\})\W*+$|(?:out of scope|non-goals?)\b"
    r"|this (?:ADR|record) is (?:proposed|accepted)\b|the \w++ below\b"
    r"|(?:\w++ ){0,6}(?:described|detailed|outlined|proposed) (?:in )?"
    rf"{_ELSEWHERE}\W*+$|(?:yes|no|accepted|approved|agreed|done)\W*+$"
    r"|(?:\w++ ){1,3}th(?:e|is) (?:proposal|decision)(?: as written)?\W*+$"
    r"|(?:\w++ ){0,3}option \w{1,2}\b[^:(—–]{0,60}$"
)
_TRAILING_POINTER = (
    r"(?i),? because (?:it )?comes out best(?: \(see below\))?| \(see [^()]*+\)"
    r"|,? (?:\w++ )?as follows(?=\.$)"
)
_DECIDES = (
    r"\b[Ww]e (?:have |will )?(?:decided?|cho(?:se|ose|sen)|adopt(?:ed)?|propose)\b|\bWe will\b"
    r"|\bThis (?:\w++ ){1,2}(?:proposes|decides|adopts|introduces)\b"
)
_DECIDES_IN_CHINESE = (
    r"(?:^|[。；])\s*+(?:(?:因此|故|现)?(?:我们(?:据此|因此)?)?决定|我们(?:否决|采用|选择)|确立)"
)
_THE_PAST = r"^(?:Previously|Currently|Today|Until now|At present|Historically)\b|此前|过去|目前"
_NEEDS_ITS_LIST = (
    r"(?i)\b(?:is|are|be|to|of|for|by|with|as|in|on|will|that|now|like|includes?|provides|follows)$"
    r"|\b(?:following|these|below)\b|如下|以下"
)
_FIELD_LINE = (
    r"(?i)(?:- )?[*_]*+(?:status|date|deciders?|authors?|owners?|reviewers?|area|kind|tags|paths"
    r"|relat\w++(?: \w++)?|(?:technical )?story|issues?|tickets?|prs?|version"
    r"|super[sc]ede\w++(?: by)?"
    r"|amend\w++(?: by)?|extends|depends on|(?:last )?updated|created|consulted|informed)[*_]*+ ?:"
)
_FILLER = frozenset(
    {"a", "an", "the", "we", "will", "shall", "to", "use", "have", "decided", "chosen", "option"}
    | {"is", "are", "be", "for", "of", "our"}
)
_NO_PUNCTUATION = str.maketrans(dict.fromkeys(".,:;!\"'`*。", " "))


def sentences_in(text: str) -> list[str]:
    found, start = [], 0
    for mark in re.finditer(_SENTENCE_END, text):
        if mark["end"] and not re.search(_ABBREVIATION, text[max(mark.end() - 9, 0) : mark.end()]):
            found.append(text[start : mark.end()].strip())
            start = mark.end()
    return [*found, text[start:].strip()] if text[start:].strip() else found


def without_pointer(sentence: str) -> str:
    lower = sentence.lower()  # substring tests rule out most sentences faster than the pattern
    may_point = "(see " in lower or "as follows" in lower or "comes out best" in lower
    return re.sub(_TRAILING_POINTER, "", sentence) if may_point else sentence


def says_nothing(sentence: str, title: str) -> bool:
    """Whether it only points elsewhere, holds a place, or repeats the title."""
    if not any(map(str.isalnum, sentence)) or re.match(_POINTER, sentence):
        return True
    if len(sentence) > len(title) + 40 or sentence.endswith(("because", ":")):
        return False
    words, titled = _collect_words(sentence), _collect_words(title)
    return len(words) > 1 and words <= titled and 2 * len(words) >= len(titled)


def says_enough(text: str) -> bool:
    """Whether it is long enough to be a statement, and not a label."""
    if max(text, default="") < "\u3040":
        return text.count(" ") >= 3
    is_japanese = any("\u3040" <= each <= "\u30ff" for each in text)
    # A Japanese statement ends in a verb, and so in hiragana.
    return "\u3040" <= text[-1] <= "\u309f" if is_japanese else quarter_tokens(text) >= 32


def stands_alone(lead_in: str) -> bool:
    """Whether what stood before a colon is a statement without what came after it."""
    if quarter_tokens(lead_in) < 50 or re.search(_NEEDS_ITS_LIST, lead_in):
        return False
    words = lead_in.lower().split()
    return words[-1] not in spellings("open_end") and set(words).isdisjoint(spellings("following"))


def without_announcement(lead_in: str) -> str:
    """`We use Redis` for `We use Redis with the following settings`; empty for any other."""
    words = lead_in.split()
    announces = len(words) > 6 and words[-2] in spellings("following")
    return " ".join(words[:-4]).rstrip(",") if announces and words[-4] in spellings("with") else ""


def states_a_decision(text: str) -> bool:
    if not text.isascii() and re.search(_DECIDES_IN_CHINESE, text):
        return True
    has_subject = "We " in text or "we " in text or "This " in text
    return has_subject and re.search(_DECIDES, text) is not None


def tells_the_past(text: str) -> bool:
    """Whether it describes how things were, which is what a decision changes."""
    return re.search(_THE_PAST, text) is not None


def is_field_line(line: str) -> bool:
    return ":" in line[:40] and re.match(_FIELD_LINE, line) is not None


def is_an_aside(paragraph: str) -> bool:
    return (
        re.match(r"(?i:\(?(?:note|nb|warning|update|edit)\b ?[:(])|Note (?:[A-Z]|that )", paragraph)
        is not None
    )


def _collect_words(text: str) -> set[str]:
    return set(text.lower().translate(_NO_PUNCTUATION).split()) - _FILLER
