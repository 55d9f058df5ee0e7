"""What a sentence of a record does: it decides, binds, tells the past, or only points elsewhere."""

import re

from kontext.domain.records.languages import list_spellings
from kontext.domain.records.prose import (
    split_sentences,
)
from kontext.domain.text import count_quarter_tokens

_ELSEWHERE = r"(?:below|above|(?:this|the following|the next) \w++|(?:the )?[\w -]{0,30}sections?)"
_POINTER = (
    r"(?i)(?:(?:please )?see|link to|refer to|for (?:more )?details"
    r"|details (?:are|follow))\b|详见|参见"
    rf"|(?:\w++ ){{0,4}}(?:described|detailed|outlined|specified|listed|shown) (?:in )?{_ELSEWHERE}"
    r"|(?:tbd|to be de\w++|todo|n/a|none|\{[^{}]*+\}|<?https?:\S++)\W*+$"
    r"|(?:out of scope|non-goals?)\b|this (?:section|list|is a summary)\b"
    r"|this (?:ADR|record) is (?:proposed|accepted)\b|the \w++ below\b"
    r"|(?:\w++ ){0,6}(?:described|detailed|outlined|proposed) (?:in )?"
    rf"{_ELSEWHERE}\W*+$|(?:yes|no|accepted|approved|agreed|done)\W*+$"
    r"|(?:\w++ ){1,3}th(?:e|is) (?:proposal|decision)(?: as written)?\W*+$"
    r"|(?:\w++ ){0,3}option \w{1,2}\b(?!, \w++ \w++ \w)[^:(—–]{0,60}$"
)
_TRAILING_POINTER = (
    r"(?i),? because (?:it )?comes out best(?: \(see below\))?| \(see [^()]*+\)"
    r"|,? (?:\w++ )?as follows(?=\.$)"
)
_DECIDES = (
    r"\b(?=[WwIiTtOo])(?:"  # Every form begins so, which spares trying them all at every letter.
    r"(?<!should )(?<!if )\b(?:[Ww]e|I)(?: have| will| are| am|['’]ve)?(?: \w++ly| now| also)? "
    r"(?:decided?|cho(?:se|ose|sen)|adopt(?:ed)?|propos(?:e|ing)|recommend|opt(?:ed)?|settled"
    r"|agreed)\b(?! against)|\bWe (?:introduce|are going to)\b"
    r"|\b(?:We|(?:Instead|Therefore|Thus),? we)(?: will|['’]ll)\b"
    r"|\b[Ii]t (?:was|has been) decided\b|\b(?:[Tt]he|[Oo]ur) (?:decision|proposal) (?:is|was)\b"
    r"|\bThis (?:\w++ ){1,2}(?:proposes|decides|adopts|introduces)\b)"
)
_BINDS = (
    r"(?i)['’]ll\b|\b(?:must|shall|should|never|always|will|going to|chosen?|decided|agreed"
    r"|required?|proposes?|we (?:use|allow|add|introduce|keep|accept|support|adopt))\b"
    r"|^(?:use|add|adopt|allow|create|define|introduce|keep|make|move|provide|remove|replace"
    r"|support|implement|do not|don't) "
)
_DECIDES_IN_CHINESE = (
    r"(?:^|[。；])\s*+(?:(?:因此|故|现)?(?:我们(?:据此|因此)?)?决定|我们(?:否决|采用|选择)|确立)"
)
_THE_PAST = (
    r"^(?:Previously|Currently|Today|Until now|At present|Historically|We (?:discuss|consider)ed)\b"
    r"|^In (?:\w++ )?\d{4}\b|此前|过去|目前"
    r"|^(?:\S++ ){1,8}(?:previously|currently|used to|was|were|had|ha(?:ve|s) been(?! \w+ed))\b"
)
_NEEDS_ITS_LIST = (
    r"(?i)\b(?:is|are|be|to|of|for|by|with|as|in|on|will|that|now|like|includ\w++|provides|follows)$"
    r"|\bmeans$|\b(?:following|these|below)\b|如下|以下"
)
_FILLER = frozenset(
    {"a", "an", "the", "we", "will", "shall", "to", "have", "decided", "chosen", "option"}
    | {"is", "are", "be", "for", "of", "our"}
)
_NO_PUNCTUATION = str.maketrans(dict.fromkeys(".,:;!\"'`*。", " "))


def is_binding(text: str) -> bool:
    return re.search(_BINDS, text) is not None or re.search(_DECIDES, text) is not None


def states_a_decision(text: str) -> bool:
    if not text.isascii() and re.search(_DECIDES_IN_CHINESE, text):
        return True
    return re.search(_DECIDES, text) is not None


def tells_the_past(text: str) -> bool:
    """Whether it describes how things were, which is what a decision changes."""
    first = "".join(split_sentences(text)[:1])
    return re.search(_THE_PAST, first) is not None and not is_binding(first)


def says_nothing(sentence: str, title: str) -> bool:
    """Whether it only points elsewhere, holds a place, or repeats the title."""
    if (
        not any(map(str.isalnum, sentence))
        or sentence.endswith("?")
        or re.match(_POINTER, sentence)
    ):
        return True
    if len(sentence) > len(title) + 40 or sentence.endswith(("because", ":")):
        return False
    words, titled = collect_words(sentence), collect_words(title)
    return len(words) > 1 and words == titled


def says_enough(text: str) -> bool:
    """Whether it is long enough to be a statement, and not a label."""
    if max(text, default="") < "\u3040":
        return text.count(" ") >= 3
    is_japanese = any("\u3040" <= each <= "\u30ff" for each in text)
    # A Japanese statement ends in a verb, and so in hiragana.
    return "\u3040" <= text[-1] <= "\u309f" if is_japanese else count_quarter_tokens(text) >= 32


def is_a_label(sentence: str) -> bool:
    return count_quarter_tokens(sentence) < 36


def is_an_aside(paragraph: str) -> bool:
    return (
        re.match(r"(?i:\(?(?:note|nb|warning|update|edit)\b ?[:(])|Note (?:[A-Z]|th)", paragraph)
        is not None
    )


def stands_alone(lead_in: str) -> bool:
    """Whether what stood before a colon is a statement without what came after it."""
    is_short = count_quarter_tokens(lead_in) < (30 if is_binding(lead_in) else 50)
    if is_short or re.search(_NEEDS_ITS_LIST, lead_in):
        return False
    words = lead_in.lower().split()
    return words[-1] not in list_spellings("open_end") and set(words).isdisjoint(
        list_spellings("following")
    )


def strip_announcement(lead_in: str) -> str:
    """`We use Redis` for `We use Redis with the following settings`; empty for any other."""
    words = lead_in.split()
    announces = len(words) > 6 and words[-2] in list_spellings("following")
    return (
        " ".join(words[:-4]).rstrip(",")
        if announces and words[-4] in list_spellings("with")
        else ""
    )


def strip_pointer(sentence: str) -> str:
    lower = sentence.lower()  # substring tests rule out most sentences faster than the pattern
    may_point = "(see " in lower or "as follows" in lower or "comes out best" in lower
    return re.sub(_TRAILING_POINTER, "", sentence) if may_point else sentence


def collect_words(text: str) -> set[str]:
    return set(text.lower().translate(_NO_PUNCTUATION).split()) - _FILLER
