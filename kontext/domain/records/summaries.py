"""A summary for a record that states none: a sentence or two that say what it decides.

The text is taken from the Decision section if there is one, and else from an abstract or from a
sentence such as `We decided to ...`. A sentence is kept only if it says something when it is read
apart from the record. If none does, the summary is empty, because a wrong one would mislead.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from kontext.domain.records.languages import classify_heading, list_spellings
from kontext.domain.records.outline import ProseSection, strip_links
from kontext.domain.text import count_quarter_tokens, fit_line

_LONGEST = 240
_MOST_PARAGRAPHS = 12  # of a section; what it decides is said before that
_NUMBERING = r"[\d. *]*+"
_DECISION = rf"(?i){_NUMBERING}(?:the|proposed|final) decisions?[:* ]*+$"
_ABSTRACT = (
    rf"(?i){_NUMBERING}(?:(?:executive |decision )?summary|abstract|tl;?dr|proposal)[:* ]*+$"
)
_BESIDE_THE_POINT = (
    rf"(?i){_NUMBERING}(?:status|date|meta(?:data|\W*+$)|(?:table of )?contents|changelog"
    r"|references|links|evidence$|related|paths|tags"
    r"|.*\b(?:options?|alternatives?|consequences|scope|non-goals)\b|.*不采用)"
)
_NUMBERED_POINT = r"(?:D-?\d++|Decision \d++|\d++(?:\.\d++)*+)[a-z]?[\s.:)—–-]++(.+)"

_MOST_LINES = 60
_LONGEST_LABEL = 30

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


class _Paragraph(NamedTuple):
    text: str
    is_item: bool


def summarize_record(sections: Sequence[ProseSection], title: str = "") -> str:
    """From the Decision section; else from an abstract, or from a sentence that decides."""
    if len(sections) == 1:
        lines = list(sections[0].lines)
        paragraphs = list(_take_paragraphs(lines))
        if len(paragraphs) == 1 and _is_a_summary(paragraphs[0].text, title):
            return paragraphs[0].text
        text = _summarize_labelled(lines, title) or _take_deciding_sentences(paragraphs, title)
        return text or _take_opening(paragraphs, title)
    headed = (n for n, section in enumerate(sections) if is_decision_heading(section.title))
    decision = min(headed, key=lambda n: sections[n].level, default=None)
    if decision is not None and (text := _summarize_decision(sections[decision:], title)):
        return text
    preamble = list(sections[0].lines)
    if text := _summarize_labelled(preamble, title):
        return text
    sections = [sections[0]._replace(lines=_strip_header(preamble)), *sections[1:]]
    for section in sections:
        if re.match(_ABSTRACT, section.title) and (text := _summarize_section(section, title)):
            return text
    listed = (s for s in sections[:decision] if not re.match(_BESIDE_THE_POINT, s.title))
    rest = [section._replace(lines=list(section.lines)) for section in islice(listed, 4)]
    paragraphs = [each for section in rest for each in _take_paragraphs(section.lines)]
    if (text := _take_deciding_sentences(paragraphs, title)) or decision is not None:
        return text  # beside a Decision section, the other text is background
    told = takewhile(lambda section: classify_heading(section.title) != "context", rest)
    text = _take_opening(
        [each for section in told for each in _take_paragraphs(section.lines)], title
    )
    return "" if _tells_the_past(text) else text


def is_decision_heading(heading: str) -> bool:
    return classify_heading(heading) == "decision" or re.match(_DECISION, heading) is not None


def _is_a_summary(body: str, title: str) -> bool:
    """Whether a whole body can stand as it is, as most captured ones can."""
    if len(body) > _LONGEST or not body.endswith(".") or "because" in body:
        return False
    return not _says_nothing(body, title)


def _summarize_decision(sections: Sequence[ProseSection], title: str) -> str:
    own = sections[0]
    if text := _summarize_section(own, title):
        return text
    below = takewhile(lambda section: section.level > own.level, sections[1:])
    parts = [part for part in below if not re.match(_BESIDE_THE_POINT, part.title)]
    # Under `D1: Use one queue` and `D2: ...`, the headings are the decisions.
    numbered = (re.match(_NUMBERED_POINT, _strip_markup(part.title)) for part in parts)
    points = [found[1].rstrip(".") for found in numbered if found]
    if points and 2 * sum(map(_says_enough, points)) > len(points):
        listed = _join_while_fitting(points, "; ", _LONGEST - 1)
        shown = [point for point in points if point in listed]
        is_contents = 4 * sum(map(_says_enough, shown)) < 3 * len(shown)  # topics, not statements
        return "" if is_contents else _shorten(listed + ".")
    first = parts[: 1 if points else 3]  # a later point alone would mislead
    return next(filter(None, (_summarize_section(part, title) for part in first)), "")


def _summarize_labelled(lines: Sequence[str], title: str) -> str:
    return _take_opening(list(_take_paragraphs(_find_labelled_decision(lines))), title)


def _summarize_section(section: ProseSection, title: str) -> str:
    return _take_opening(list(_take_paragraphs(section.lines)), title)


def _take_opening(paragraphs: Sequence[_Paragraph], title: str) -> str:
    """The first sentences that say something when they are read alone."""
    paragraphs = [each for each in paragraphs if not _is_an_aside(each.text)] or paragraphs
    for number, paragraph in enumerate(paragraphs):
        items = [each.text for each in takewhile(lambda p: p.is_item, paragraphs[number + 1 :])]
        if not paragraph.is_item:
            text = _join_sentences(_split_sentences(paragraph.text), items, title)
        elif number:
            continue  # an item means little without what introduces it
        elif paragraph.text.endswith((".", "。", ":")):
            text = _join_sentences(_split_sentences(paragraph.text), [], title)
        else:
            text = _shorten(_join_while_fitting([paragraph.text, *items], "; "))
        if text:
            return text
    return ""


def _take_deciding_sentences(paragraphs: Sequence[_Paragraph], title: str) -> str:
    """The text from a sentence such as `We decided to ...` on, where no heading marks it."""
    for paragraph in paragraphs:
        if paragraph.is_item or not _states_a_decision(paragraph.text):
            continue
        sentences = _split_sentences(paragraph.text)
        start = next((n for n, each in enumerate(sentences) if _states_a_decision(each)), 0)
        is_short = count_quarter_tokens(paragraph.text) <= _LONGEST
        if text := _join_sentences(sentences[0 if is_short else start :], [], title):
            return text
    return ""


def _join_sentences(sentences: Sequence[str], items: Sequence[str], title: str) -> str:
    """Join a paragraph's sentences, leaving out those that only point elsewhere.

    A last sentence that leads into a list is completed with the `items`, closed, or dropped.
    """
    kept = [each for each in map(_strip_pointer, sentences) if not _says_nothing(each, title)]
    if kept and kept[-1].endswith((":", "：", "because")):
        lead_in = kept.pop()
        bare = re.sub(r",? because$|[:：]$", "", lead_in)
        said = _strip_announcement(bare)
        points = [_split_sentences(item)[0].rstrip(".;,:") for item in items]
        listed = _join_while_fitting(points, "; ", _LONGEST - len(lead_in) - 6)
        is_whole = listed == "; ".join(points)
        if points and not kept and (is_whole or not _stands_alone(said or bare)):
            kept.append(f"{lead_in} {listed}{'.' if is_whole else '; ...'}")
        elif lead_in.endswith("because") or _stands_alone(bare):
            kept.append(bare + ("。" if lead_in.endswith("：") else "."))
        elif not kept and not _says_nothing(said, title):
            kept.append(f"{said}.")
    if len(kept) > 1 and _is_a_label(kept[0]):
        kept[:2] = [" ".join(kept[:2])]
    return _shorten(_join_while_fitting(kept, " ").replace("。 ", "。"))


def _is_a_label(sentence: str) -> bool:
    return count_quarter_tokens(sentence) < 36


def _take_paragraphs(lines: Iterable[str]) -> Iterator[_Paragraph]:
    return islice((p for p in _split_paragraphs(lines) if p.text), _MOST_PARAGRAPHS)


def _split_paragraphs(lines: Iterable[str]) -> Iterator[_Paragraph]:
    block: list[str] = []
    for line in chain(lines, [""]):
        if block and (not line or line.startswith("- ")):
            text = " ".join(block).removeprefix("- ")
            if not _is_field_line(block[0]):
                yield _Paragraph(_strip_markup(text), block[0].startswith("- "))
            block = []
        if line:
            block.append(line)


def _strip_markup(source: str) -> str:
    text = strip_links(source[: 8 * _LONGEST])
    if "**" in text:
        text = re.sub(
            r"(?<![A-Za-z0-9/`*])\*\*((?:`[^`]*+`|\w)(?:`[^`]*+`|[^*])*+)\*\*", r"\1", text
        )
    return fit_line(text).strip()


def _join_while_fitting(parts: Sequence[str], separator: str, room: int = _LONGEST) -> str:
    text = parts[0] if parts else ""
    for part in parts[1:]:
        longer = text + (" " if text.endswith(":") else separator) + part
        if len(longer) > room or count_quarter_tokens(longer) > 2 * room:
            break
        text = longer
    return text


def _shorten(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    word_end = text.rfind(" ", _LONGEST // 2, _LONGEST - 3)
    return text[: word_end if word_end > 0 else _LONGEST - 3].rstrip(",;: ") + "..."


def _find_labelled_decision(lines: Sequence[str]) -> list[str]:
    """What stands after the label of the decision, up to the label of another part."""
    meanings = [classify_heading(label) if label else None for label in _list_labels(lines)]
    if "decision" not in meanings:
        return []
    start = meanings.index("decision")
    below = lines[start + 1 : _MOST_LINES]
    if value := lines[start].replace("：", ":", 1).partition(":")[2].removeprefix("**").strip():
        ends = (n for n, label in enumerate(_list_labels(below)) if label or not below[n])
        return [value, *below[: next(ends, None)]]
    ends = (n for n, line in enumerate(below) if _opens_a_part(line, lines[start]))
    return list(below[: next(ends, None)])


def _strip_header(lines: Sequence[str]) -> Sequence[str]:
    """A team's own fields, such as `Approval level: low`, say nothing of its decision."""
    labels = _list_labels(lines)
    fields = [n for n, label in enumerate(labels) if label and ":" in lines[n]]
    is_header = len(fields) > 1 or any(classify_heading(labels[n]) == "context" for n in fields)
    if not is_header:
        return lines
    blank = next((n for n in range(fields[-1], len(lines)) if not lines[n]), len(lines))
    return [*lines[: fields[0]], *lines[blank:]]


def _list_labels(lines: Sequence[str]) -> list[str]:
    return [_find_label(line) for line in lines[:_MOST_LINES]]


def _find_label(line: str) -> str:
    """The few words before a colon, or a word that is alone on its line."""
    label, colon, _ = line[: 2 * _LONGEST_LABEL].replace("：", ":", 1).partition(":")
    label = label.strip("-*_ ")
    is_short = len(label) <= _LONGEST_LABEL and label.count(" ") <= (2 if colon else 0)
    return label if is_short and label.replace(" ", "").isalpha() else ""


def _opens_a_part(line: str, own: str) -> bool:
    label = _find_label(line)
    is_alike = own.endswith(":") and line.endswith(":") and line[:2] == own[:2]
    return bool(label) and (is_alike or classify_heading(label) is not None)


def _split_sentences(text: str) -> list[str]:
    found, start = [], 0
    for mark in re.finditer(_SENTENCE_END, text):
        if mark["end"] and not re.search(_ABBREVIATION, text[max(mark.end() - 9, 0) : mark.end()]):
            found.append(text[start : mark.end()].strip())
            start = mark.end()
    return [*found, text[start:].strip()] if text[start:].strip() else found


def _strip_pointer(sentence: str) -> str:
    lower = sentence.lower()  # substring tests rule out most sentences faster than the pattern
    may_point = "(see " in lower or "as follows" in lower or "comes out best" in lower
    return re.sub(_TRAILING_POINTER, "", sentence) if may_point else sentence


def _says_nothing(sentence: str, title: str) -> bool:
    """Whether it only points elsewhere, holds a place, or repeats the title."""
    if not any(map(str.isalnum, sentence)) or re.match(_POINTER, sentence):
        return True
    if len(sentence) > len(title) + 40 or sentence.endswith(("because", ":")):
        return False
    words, titled = _collect_words(sentence), _collect_words(title)
    return len(words) > 1 and words <= titled and 2 * len(words) >= len(titled)


def _says_enough(text: str) -> bool:
    """Whether it is long enough to be a statement, and not a label."""
    if max(text, default="") < "\u3040":
        return text.count(" ") >= 3
    is_japanese = any("\u3040" <= each <= "\u30ff" for each in text)
    # A Japanese statement ends in a verb, and so in hiragana.
    return "\u3040" <= text[-1] <= "\u309f" if is_japanese else count_quarter_tokens(text) >= 32


def _stands_alone(lead_in: str) -> bool:
    """Whether what stood before a colon is a statement without what came after it."""
    if count_quarter_tokens(lead_in) < 50 or re.search(_NEEDS_ITS_LIST, lead_in):
        return False
    words = lead_in.lower().split()
    return words[-1] not in list_spellings("open_end") and set(words).isdisjoint(
        list_spellings("following")
    )


def _strip_announcement(lead_in: str) -> str:
    """`We use Redis` for `We use Redis with the following settings`; empty for any other."""
    words = lead_in.split()
    announces = len(words) > 6 and words[-2] in list_spellings("following")
    return (
        " ".join(words[:-4]).rstrip(",")
        if announces and words[-4] in list_spellings("with")
        else ""
    )


def _states_a_decision(text: str) -> bool:
    if not text.isascii() and re.search(_DECIDES_IN_CHINESE, text):
        return True
    has_subject = "We " in text or "we " in text or "This " in text
    return has_subject and re.search(_DECIDES, text) is not None


def _tells_the_past(text: str) -> bool:
    """Whether it describes how things were, which is what a decision changes."""
    return re.search(_THE_PAST, text) is not None


def _is_field_line(line: str) -> bool:
    return ":" in line[:40] and re.match(_FIELD_LINE, line) is not None


def _is_an_aside(paragraph: str) -> bool:
    return (
        re.match(r"(?i:\(?(?:note|nb|warning|update|edit)\b ?[:(])|Note (?:[A-Z]|that )", paragraph)
        is not None
    )


def _collect_words(text: str) -> set[str]:
    return set(text.lower().translate(_NO_PUNCTUATION).split()) - _FILLER
