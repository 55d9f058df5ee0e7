"""A summary for a record that states none: a sentence or two that say what it decides.

The text is taken from the Decision section if there is one, and else from an abstract or from a
sentence such as `We decided to ...` or `This document specifies ...`. A sentence is kept only if it
says something when it is read apart from the record. If none does, the summary is empty, because a
wrong one would mislead. What the record forbids or rejects is added, as far as there is room.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from kontext.domain.records.decision_parts import (
    ABSTRACT_HEADING,
    ASIDE_HEADING,
    SOLUTION_HEADING,
    find_decision_sections,
    find_labelled_decision,
    is_background,
    strip_header,
)
from kontext.domain.records.languages import classify_heading
from kontext.domain.records.outline import ProseSection
from kontext.domain.records.prose import (
    Paragraph,
    join_while_fitting,
    list_subsections,
    shorten_text,
    split_sentences,
    strip_markup,
    take_paragraphs,
)
from kontext.domain.records.ruled_out import add_ruled_out
from kontext.domain.records.sentences import (
    collect_words,
    is_a_label,
    is_an_aside,
    is_binding,
    says_enough,
    says_nothing,
    stands_alone,
    states_a_decision,
    strip_announcement,
    strip_pointer,
    tells_the_past,
)
from kontext.domain.text import count_quarter_tokens

_LONGEST = 240
_STATED_IN_A_HEADING = (
    r"(?i)(?:proposed )?(?:proposal|decision|solution): (\S++(?: \S++){2,}|option \w$)"
)
_NUMBERED_POINT = r"(?:D-?\d++|Decision \d++|\d++(?:\.\d++)*+)[a-z]?[\s.:)—–-]++(.+)"
_ADDRESS = r"<?https?:\S++"
_LEANS_ON_CONTEXT = (
    r"(?i)\b(?:both|these|those|the above|aforementioned|th(?:is|e)) (?:of these\b|(?:\w++ )?"
    r"(?:problems?|issues|concerns|pain points|challenges)\b)"
)
_DESCRIBES_ITSELF = (
    r"Th(?:is|e) (?:ADR|RFC|doc(?:ument)?|record|proposal) (?:defines|documents|describes|outlines"
    r"|addresses|presents|discusses|focuses|covers|explains|details|will set|intends|aims"
    r"|provides|specifies)\b"
)
_ANNOUNCES = r"(?i)\b(?:the following|as follows)\b"
_ONLY_ANNOUNCES = r"(?i)(?:\w++ ){0,4}the following (?:\w++ )?decisions\b"
_OPTION = r"\b(?i:option|alternative|approach):? [(#]?(\d|[A-F])\b\)?+(?! ?[:(—–-]|\.? [A-Z`\"])"


def summarize_record(sections: Sequence[ProseSection], title: str = "") -> str:
    """The sentence that binds, and what the record rules out."""
    if len(sections) == 1:
        sections = [sections[0]._replace(lines=list(sections[0].lines))]
        paragraphs = list(take_paragraphs(sections[0].lines))
        if len(paragraphs) == 1 and _is_a_summary(paragraphs[0].text, title):
            return paragraphs[0].text
    decision = find_decision_sections(sections)
    # A section's lines can be read only once, and reading them all would be slow.
    sections = [
        each._replace(lines=list(each.lines))
        if n in decision or not (n and decision) or "option" in each.title.lower()
        else each
        for n, each in enumerate(sections)
    ]
    deciding = [sections[n] for n in decision]
    text = _summarize_decision(deciding, title) if deciding else ""
    if deciding and not re.search(_OPTION, text):  # `Option 2.` alone was passed over as a pointer.
        first = next(take_paragraphs(deciding[0].lines), Paragraph("", False)).text
        text = _name_option("".join(split_sentences(first)[:1]), sections) or text
    if not text or _is_only_an_opening(text):
        # One part of the decision is often a detail, and one of several numbered points always.
        parts = [] if any(map(_strip_number, deciding[1:])) else deciding[1:4]
        elsewhere = _summarize_elsewhere(sections, decision[0] if decision else None, title)
        text = elsewhere or _summarize_first(parts, title) or text
    if not text:
        return ""
    binding = deciding or [each for each in sections if not is_background(each.title)][:3]
    return add_ruled_out(_name_option(text, sections) or text, binding, sections)


def _summarize_elsewhere(sections: Sequence[ProseSection], decision: int | None, title: str) -> str:
    """From a labelled line, an abstract, or a sentence that decides."""
    preamble = list(sections[0].lines)
    if text := _summarize_labelled(preamble, title):
        return text
    if len(sections) > 1:
        sections = [sections[0]._replace(lines=strip_header(preamble)), *sections[1:]]
    for section in sections:
        if re.match(ABSTRACT_HEADING, section.title) and (
            text := _summarize_section(section, title)
        ):
            return text
        if stated := re.match(_STATED_IN_A_HEADING, section.title):
            return shorten_text(strip_markup(stated[1]), _LONGEST)
    listed = (s for s in sections[:decision] if not re.match(ASIDE_HEADING, s.title))
    rest = [section._replace(lines=list(section.lines)) for section in islice(listed, 6)]
    paragraphs = [each for section in rest[:4] for each in take_paragraphs(section.lines)]
    if (text := _take_deciding_sentences(paragraphs, title)) or decision is not None:
        # Beside a Decision section, the other text is background.
        return text or _take_statement_of_purpose(paragraphs)
    told = list(takewhile(lambda section: classify_heading(section.title) != "context", rest[:4]))
    opening = _take_opening(
        [each for section in told for each in take_paragraphs(section.lines)], title
    )
    # A first paragraph often states the rule in the plain present, as a fact.
    first = next((each for each in told if any(take_paragraphs(each.lines))), None)
    if opening and first and not is_background(first.title):
        text = _take_rule_below(opening, first, title) if _is_only_an_opening(opening) else opening
        if text:
            return text
    starts = (n for n, section in enumerate(sections) if re.match(SOLUTION_HEADING, section.title))
    solutions = [e for n in starts for e in (sections[n], *list_subsections(sections, n)[:1])]
    return _summarize_first(solutions, title) or _take_statement_of_purpose(paragraphs)


def _summarize_first(sections: Iterable[ProseSection], title: str) -> str:
    return next(filter(None, (_summarize_section(each, title) for each in sections)), "")


def _take_statement_of_purpose(paragraphs: Iterable[Paragraph]) -> str:
    """A specification has no one deciding sentence, but its opening says what it specifies."""
    sentences = (each for paragraph in paragraphs for each in split_sentences(paragraph.text))
    whole = (each for each in sentences if each.endswith(".") and each.count(" ") >= 9)
    found = (each for each in whole if re.match(_DESCRIBES_ITSELF, each))
    return shorten_text(next(found, ""), _LONGEST)


def _list_items_after(paragraphs: Sequence[Paragraph], number: int) -> list[str]:
    return [each.text for each in takewhile(lambda p: p.is_item, paragraphs[number + 1 :])]


def _name_option(text: str, sections: Sequence[ProseSection]) -> str:
    """`option 2` says nothing to whoever has not read the list. Empty if it has no name there."""
    if not (chosen := re.search(_OPTION, text)):
        return ""
    label = rf"(?i)(?:(?:option|alternative|approach) #?{chosen[1]}\b|{chosen[1]}[.)] )\W*+(.+)"
    lists = (each.lines for each in sections if "options" in each.title.lower())
    items = [split_sentences(each.text)[0] for lines in lists for each in take_paragraphs(lines)]
    for names in ([strip_markup(section.title) for section in sections], items):
        named = [found[1].rstrip(".:") for each in names if (found := re.match(label, each))]
        if len(named) == 1 and not collect_words(named[0]) <= collect_words(text):
            start, rest = text[: chosen.end()], text[chosen.end() :]
            return shorten_text(f"{start} ({named[0]}){rest}", _LONGEST)
    return ""


def _is_a_summary(body: str, title: str) -> bool:
    """Whether a whole body can stand as it is, as most captured ones can."""
    if len(body) > _LONGEST or not body.endswith(".") or "because" in body:
        return False
    return not says_nothing(body, title)


def _summarize_decision(sections: Sequence[ProseSection], title: str) -> str:
    own, *parts = sections
    text = _summarize_section(own, title)
    if text and not _is_only_an_opening(text):
        return _restore_first_sentence(text, own, title)
    return (
        (text and _take_rule_below(text, own, title)) or _summarize_headings(parts, title) or text
    )


def _take_rule_below(opening: str, section: ProseSection, title: str) -> str:
    """What decides or binds in a section whose opening only sets the scene."""
    paragraphs = list(take_paragraphs(section.lines))
    text = _take_deciding_sentences(paragraphs, title) or _take_opening(paragraphs[1:], title)
    is_better = states_a_decision(text) or (is_binding(text) and not is_binding(opening))
    return text if is_better and not _is_only_an_opening(text) else ""


def _restore_first_sentence(text: str, section: ProseSection, title: str) -> str:
    """A decision that repeats the title is not worth telling alone, but what follows needs it."""
    first = split_sentences(next(take_paragraphs(section.lines)).text)[0]
    is_dropped = says_nothing(first, title) and not says_nothing(first, "")
    is_needed = is_dropped and first.endswith(".") and first not in text
    return shorten_text(f"{first} {text}", _LONGEST) if is_needed else text


def _is_only_an_opening(text: str) -> bool:
    """Whether it tells the past, or announces the decision without stating it."""
    is_bare = ":" not in text and len(text) < _LONGEST // 2
    if is_bare and (re.search(_ANNOUNCES, text) or re.search(_LEANS_ON_CONTEXT, text)):
        return True
    sets_the_scene = tells_the_past(text) or re.match(_DESCRIBES_ITSELF, text) is not None
    return sets_the_scene and not is_binding(text)


def _strip_number(part: ProseSection) -> str:
    """`Use one queue` for the heading `D1: Use one queue`; empty if it has no number."""
    found = re.match(_NUMBERED_POINT, strip_markup(part.title))
    return found[1].rstrip(".") if found else ""


def _summarize_headings(parts: Sequence[ProseSection], title: str) -> str:
    # Under `D1: Use one queue` and `D2: ...`, the headings are the decisions.
    points = list(filter(None, map(_strip_number, parts)))
    if points and 2 * sum(map(says_enough, points)) > len(points):
        listed = join_while_fitting(points, "; ", _LONGEST - 1)
        shown = [point for point in points if point in listed]
        is_contents = 4 * sum(map(says_enough, shown)) < 3 * len(shown)  # topics, not statements
        return "" if is_contents else shorten_text(listed + ".", _LONGEST)
    top = [strip_markup(part.title) for part in parts if part.level == parts[0].level]
    are_statements = len(top) > 1 and all(map(says_enough, top[:3])) and any(map(is_binding, top))
    if are_statements and not points:
        return shorten_text(join_while_fitting(top, "; ", _LONGEST - 1).rstrip(".") + ".", _LONGEST)
    if top and not points and says_enough(top[0]) and is_binding(top[0]):
        heading, below = top[0].rstrip(".:"), _summarize_section(parts[0], title)
        text = below if below.startswith(heading) else f"{heading}. {below}"
        return shorten_text(text, _LONGEST).strip()
    return ""


def _summarize_labelled(lines: Sequence[str], title: str) -> str:
    return _take_opening(list(take_paragraphs(find_labelled_decision(lines))), title)


def _summarize_section(section: ProseSection, title: str) -> str:
    """An opening that only sets the scene gives way to a sentence that decides just below it."""
    paragraphs = list(take_paragraphs(section.lines))
    text = _take_opening(paragraphs, title)
    if not text or paragraphs[0].is_item or is_binding(text) or re.match(r"We\b", text):
        return text
    return _take_deciding_sentences(paragraphs[1:3], title) or text


def _take_opening(paragraphs: Sequence[Paragraph], title: str) -> str:
    """The first sentences that say something when they are read alone."""
    paragraphs = [each for each in paragraphs if not re.fullmatch(_ADDRESS, each.text)]
    paragraphs = [each for each in paragraphs if not is_an_aside(each.text)] or paragraphs
    for number, paragraph in enumerate(paragraphs):
        items = _list_items_after(paragraphs, number)
        if not paragraph.is_item:
            text = _join_sentences(split_sentences(paragraph.text), items, title)
        elif number:
            continue  # an item means little without what introduces it
        elif paragraph.text.endswith((".", "。", ":")):
            text = _join_sentences(split_sentences(paragraph.text), [], title)
        else:
            listed = join_while_fitting([paragraph.text, *items], "; ", _LONGEST)
            text = shorten_text(listed, _LONGEST)
        if text:
            return text
    return ""


def _take_deciding_sentences(paragraphs: Sequence[Paragraph], title: str) -> str:
    """The text from a sentence such as `We decided to ...` on, where no heading marks it."""
    for number, paragraph in enumerate(paragraphs):
        if paragraph.is_item or not states_a_decision(paragraph.text):
            continue
        sentences = split_sentences(paragraph.text)
        start = next((n for n, each in enumerate(sentences) if states_a_decision(each)), 0)
        is_short = count_quarter_tokens(paragraph.text) <= _LONGEST
        items = _list_items_after(paragraphs, number)
        if text := _join_sentences(sentences[0 if is_short else start :], items, title):
            return text
    return ""


def _join_sentences(sentences: Sequence[str], items: Sequence[str], title: str) -> str:
    """Join a paragraph's sentences, leaving out those that only point elsewhere.

    A last sentence that leads into a list is completed with the `items`, closed, or dropped.
    """
    if items and sentences and re.search(_ANNOUNCES, sentences[-1]):
        sentences = [*sentences[:-1], sentences[-1].rstrip(".:") + ":"]
    kept = [each for each in map(strip_pointer, sentences) if not says_nothing(each, title)]
    # The sentence that binds must not be crowded out by the reasons that lead up to it.
    first = next((n for n, each in enumerate(kept) if states_a_decision(each)), 0)
    if first and len(" ".join(kept[: first + 1])) > _LONGEST and not is_binding(kept[0]):
        kept = kept[first:]
    if kept and kept[-1].endswith((":", "：", "because")):
        lead_in = kept.pop()
        bare = re.sub(r",? because:?$|[:：]$", "", lead_in)
        said = strip_announcement(bare)
        points = [split_sentences(item)[0].rstrip(".;,:") for item in items]
        if len("; ".join([lead_in, *points])) > _LONGEST:
            points = [point.partition(" — ")[0] for point in points]
        listed = join_while_fitting(points, "; ", _LONGEST - len(lead_in) - 6)
        is_whole = listed == "; ".join(points)
        room = _LONGEST - len(" ".join([*kept, lead_in, listed]))
        is_needed = not stands_alone(said or bare) or re.search(_LEANS_ON_CONTEXT, bare)
        if points and not kept and re.match(_ONLY_ANNOUNCES, lead_in):
            listed = join_while_fitting(points, "; ", _LONGEST - 5)
            kept.append(listed + ("." if listed == "; ".join(points) else "; ..."))
        elif points and (room > 0 or (is_needed and not kept)):
            kept.append(f"{lead_in} {listed}{'.' if is_whole else '; ...'}")
        elif lead_in.endswith("because") or stands_alone(bare):
            kept.append(bare + ("。" if lead_in.endswith("：") else "."))
        elif not kept and not says_nothing(said, title):
            kept.append(f"{said}.")
    if len(kept) > 1 and is_a_label(kept[0]):
        kept[:2] = [" ".join(kept[:2])]
    return shorten_text(join_while_fitting(kept, " ", _LONGEST).replace("。 ", "。"), _LONGEST)
