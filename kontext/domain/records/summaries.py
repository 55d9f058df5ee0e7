"""A summary for a record that states none: a sentence or two that say what it decides.

The text is taken from the Decision section if there is one, and else from an abstract or from a
sentence such as `We decided to ...` or `This document specifies ...`. A sentence is kept only if it
says something when it is read apart from the record. If none does, the summary is empty, because a
wrong one would mislead. What the record forbids or rejects is added, as far as there is room.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from kontext.domain.records.languages import classify_heading, list_spellings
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
from kontext.domain.records.ruled_out import add_ruled_out, is_about_alternatives
from kontext.domain.text import count_quarter_tokens

_LONGEST = 240
_NUMBERING = r"[\d. *]*+"
_DECISION = (
    rf"(?i){_NUMBERING}(?:(?:the|proposed|final|key) decisions?"
    r"|(?:chosen|selected|recommended) (?:option|solution|approach))[:* ]*+$"
)
_ABSTRACT = (
    rf"(?i){_NUMBERING}(?:(?:executive |decision )?summary|abstract|tl;?dr|proposal)[:* ]*+$"
)
_BESIDE_THE_POINT = (
    rf"(?i){_NUMBERING}(?:status|date|meta(?:data|\W*+$)|(?:table of )?contents|changelog"
    r"|references|links|evidence$|related|paths|tags|glossary|terminology|(?:\w++ )?history"
    r"|authors?\b|(?:approv|review|decid|stakehold|own)ers\b|reviews|participants|open questions"
    r"|decision drivers|goals|(?:guiding )?principles|definitions|legend|(?:prior|current) \w++$"
    r"|.*\b(?:options?|alternatives?|consequences|scope|non-goals)\b|.*不采用)"
)
_SOLUTION = (
    rf"(?i){_NUMBERING}(?:the )?(?:proposed |possible |general |basic |high.level )?"
    r"(?:solution|approach|design|recommendation|resolution|outcome|conclusion|policy|rules?|fix"
    r"|guidance|overview|how|behaviou?r|specification|implementation|changes?)[:* ]*+$"
)
_STATED_IN_A_HEADING = (
    r"(?i)(?:proposed )?(?:proposal|decision|solution): (\S++(?: \S++){2,}|option \w$)"
)
_BACKGROUND = r"(?i).*\b(?:context|background|motivation|problems?|why|rationale|examples?)\b"
_NUMBERED_POINT = r"(?:D-?\d++|Decision \d++|\d++(?:\.\d++)*+)[a-z]?[\s.:)—–-]++(.+)"

_MOST_LINES = 60
_LONGEST_LABEL = 30

_ELSEWHERE = r"(?:below|above|(?:this|the following|the next) \w++|(?:the )?[\w -]{0,30}sections?)"
_ADDRESS = r"<?https?:\S++"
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
    binding = deciding or [each for each in sections if not _is_background(each.title)][:3]
    return add_ruled_out(_name_option(text, sections) or text, binding, sections)


def find_decision_sections(sections: Sequence[ProseSection]) -> list[int]:
    """The positions of the Decision section and of its parts, but for those that only discuss."""
    headed = (n for n, section in enumerate(sections) if is_decision_heading(section.title))
    start = min(headed, key=lambda n: sections[n].level, default=None)
    if start is None:
        return []
    found, skipped_level = [start], None
    for n, part in enumerate(sections[start + 1 :], start + 1):
        if part.level <= sections[start].level:
            break
        if skipped_level is None or part.level <= skipped_level:
            is_aside = re.match(_BESIDE_THE_POINT, part.title) or is_about_alternatives(part.title)
            skipped_level = part.level if is_aside else None
            found += [] if is_aside else [n]
    return found


def _summarize_elsewhere(sections: Sequence[ProseSection], decision: int | None, title: str) -> str:
    """From a labelled line, an abstract, or a sentence that decides."""
    preamble = list(sections[0].lines)
    if text := _summarize_labelled(preamble, title):
        return text
    if len(sections) > 1:
        sections = [sections[0]._replace(lines=_strip_header(preamble)), *sections[1:]]
    for section in sections:
        if re.match(_ABSTRACT, section.title) and (text := _summarize_section(section, title)):
            return text
        if stated := re.match(_STATED_IN_A_HEADING, section.title):
            return shorten_text(strip_markup(stated[1]), _LONGEST)
    listed = (s for s in sections[:decision] if not re.match(_BESIDE_THE_POINT, s.title))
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
    if opening and first and not _is_background(first.title):
        text = _take_rule_below(opening, first, title) if _is_only_an_opening(opening) else opening
        if text:
            return text
    starts = (n for n, section in enumerate(sections) if re.match(_SOLUTION, section.title))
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


def _is_background(heading: str) -> bool:
    is_aside = re.match(_BACKGROUND, heading) or re.match(_BESIDE_THE_POINT, heading)
    return bool(is_aside) or classify_heading(heading) == "context"


def _binds(text: str) -> bool:
    return re.search(_BINDS, text) is not None or re.search(_DECIDES, text) is not None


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
        if len(named) == 1 and not _collect_words(named[0]) <= _collect_words(text):
            start, rest = text[: chosen.end()], text[chosen.end() :]
            return shorten_text(f"{start} ({named[0]}){rest}", _LONGEST)
    return ""


def is_decision_heading(heading: str) -> bool:
    return classify_heading(heading) == "decision" or re.match(_DECISION, heading) is not None


def _is_a_summary(body: str, title: str) -> bool:
    """Whether a whole body can stand as it is, as most captured ones can."""
    if len(body) > _LONGEST or not body.endswith(".") or "because" in body:
        return False
    return not _says_nothing(body, title)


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
    is_better = _states_a_decision(text) or (_binds(text) and not _binds(opening))
    return text if is_better and not _is_only_an_opening(text) else ""


def _restore_first_sentence(text: str, section: ProseSection, title: str) -> str:
    """A decision that repeats the title is not worth telling alone, but what follows needs it."""
    first = split_sentences(next(take_paragraphs(section.lines)).text)[0]
    is_dropped = _says_nothing(first, title) and not _says_nothing(first, "")
    is_needed = is_dropped and first.endswith(".") and first not in text
    return shorten_text(f"{first} {text}", _LONGEST) if is_needed else text


def _is_only_an_opening(text: str) -> bool:
    """Whether it tells the past, or announces the decision without stating it."""
    is_bare = ":" not in text and len(text) < _LONGEST // 2
    if is_bare and (re.search(_ANNOUNCES, text) or re.search(_LEANS_ON_CONTEXT, text)):
        return True
    is_background = _tells_the_past(text) or re.match(_DESCRIBES_ITSELF, text) is not None
    return is_background and not _binds(text)


def _strip_number(part: ProseSection) -> str:
    """`Use one queue` for the heading `D1: Use one queue`; empty if it has no number."""
    found = re.match(_NUMBERED_POINT, strip_markup(part.title))
    return found[1].rstrip(".") if found else ""


def _summarize_headings(parts: Sequence[ProseSection], title: str) -> str:
    # Under `D1: Use one queue` and `D2: ...`, the headings are the decisions.
    points = list(filter(None, map(_strip_number, parts)))
    if points and 2 * sum(map(_says_enough, points)) > len(points):
        listed = join_while_fitting(points, "; ", _LONGEST - 1)
        shown = [point for point in points if point in listed]
        is_contents = 4 * sum(map(_says_enough, shown)) < 3 * len(shown)  # topics, not statements
        return "" if is_contents else shorten_text(listed + ".", _LONGEST)
    top = [strip_markup(part.title) for part in parts if part.level == parts[0].level]
    are_statements = len(top) > 1 and all(map(_says_enough, top[:3])) and any(map(_binds, top))
    if are_statements and not points:
        return shorten_text(join_while_fitting(top, "; ", _LONGEST - 1).rstrip(".") + ".", _LONGEST)
    if top and not points and _says_enough(top[0]) and _binds(top[0]):
        heading, below = top[0].rstrip(".:"), _summarize_section(parts[0], title)
        text = below if below.startswith(heading) else f"{heading}. {below}"
        return shorten_text(text, _LONGEST).strip()
    return ""


def _summarize_labelled(lines: Sequence[str], title: str) -> str:
    return _take_opening(list(take_paragraphs(_find_labelled_decision(lines))), title)


def _summarize_section(section: ProseSection, title: str) -> str:
    """An opening that only sets the scene gives way to a sentence that decides just below it."""
    paragraphs = list(take_paragraphs(section.lines))
    text = _take_opening(paragraphs, title)
    if not text or paragraphs[0].is_item or _binds(text) or re.match(r"We\b", text):
        return text
    return _take_deciding_sentences(paragraphs[1:3], title) or text


def _take_opening(paragraphs: Sequence[Paragraph], title: str) -> str:
    """The first sentences that say something when they are read alone."""
    paragraphs = [each for each in paragraphs if not re.fullmatch(_ADDRESS, each.text)]
    paragraphs = [each for each in paragraphs if not _is_an_aside(each.text)] or paragraphs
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
        if paragraph.is_item or not _states_a_decision(paragraph.text):
            continue
        sentences = split_sentences(paragraph.text)
        start = next((n for n, each in enumerate(sentences) if _states_a_decision(each)), 0)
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
    kept = [each for each in map(_strip_pointer, sentences) if not _says_nothing(each, title)]
    # The sentence that binds must not be crowded out by the reasons that lead up to it.
    first = next((n for n, each in enumerate(kept) if _states_a_decision(each)), 0)
    if first and len(" ".join(kept[: first + 1])) > _LONGEST and not _binds(kept[0]):
        kept = kept[first:]
    if kept and kept[-1].endswith((":", "：", "because")):
        lead_in = kept.pop()
        bare = re.sub(r",? because:?$|[:：]$", "", lead_in)
        said = _strip_announcement(bare)
        points = [split_sentences(item)[0].rstrip(".;,:") for item in items]
        if len("; ".join([lead_in, *points])) > _LONGEST:
            points = [point.partition(" — ")[0] for point in points]
        listed = join_while_fitting(points, "; ", _LONGEST - len(lead_in) - 6)
        is_whole = listed == "; ".join(points)
        room = _LONGEST - len(" ".join([*kept, lead_in, listed]))
        is_needed = not _stands_alone(said or bare) or re.search(_LEANS_ON_CONTEXT, bare)
        if points and not kept and re.match(_ONLY_ANNOUNCES, lead_in):
            listed = join_while_fitting(points, "; ", _LONGEST - 5)
            kept.append(listed + ("." if listed == "; ".join(points) else "; ..."))
        elif points and (room > 0 or (is_needed and not kept)):
            kept.append(f"{lead_in} {listed}{'.' if is_whole else '; ...'}")
        elif lead_in.endswith("because") or _stands_alone(bare):
            kept.append(bare + ("。" if lead_in.endswith("：") else "."))
        elif not kept and not _says_nothing(said, title):
            kept.append(f"{said}.")
    if len(kept) > 1 and _is_a_label(kept[0]):
        kept[:2] = [" ".join(kept[:2])]
    return shorten_text(join_while_fitting(kept, " ", _LONGEST).replace("。 ", "。"), _LONGEST)


def _is_a_label(sentence: str) -> bool:
    return count_quarter_tokens(sentence) < 36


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


def _strip_pointer(sentence: str) -> str:
    lower = sentence.lower()  # substring tests rule out most sentences faster than the pattern
    may_point = "(see " in lower or "as follows" in lower or "comes out best" in lower
    return re.sub(_TRAILING_POINTER, "", sentence) if may_point else sentence


def _says_nothing(sentence: str, title: str) -> bool:
    """Whether it only points elsewhere, holds a place, or repeats the title."""
    if (
        not any(map(str.isalnum, sentence))
        or sentence.endswith("?")
        or re.match(_POINTER, sentence)
    ):
        return True
    if len(sentence) > len(title) + 40 or sentence.endswith(("because", ":")):
        return False
    words, titled = _collect_words(sentence), _collect_words(title)
    return len(words) > 1 and words == titled


def _says_enough(text: str) -> bool:
    """Whether it is long enough to be a statement, and not a label."""
    if max(text, default="") < "\u3040":
        return text.count(" ") >= 3
    is_japanese = any("\u3040" <= each <= "\u30ff" for each in text)
    # A Japanese statement ends in a verb, and so in hiragana.
    return "\u3040" <= text[-1] <= "\u309f" if is_japanese else count_quarter_tokens(text) >= 32


def _stands_alone(lead_in: str) -> bool:
    """Whether what stood before a colon is a statement without what came after it."""
    is_short = count_quarter_tokens(lead_in) < (30 if _binds(lead_in) else 50)
    if is_short or re.search(_NEEDS_ITS_LIST, lead_in):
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
    return re.search(_DECIDES, text) is not None


def _tells_the_past(text: str) -> bool:
    """Whether it describes how things were, which is what a decision changes."""
    first = "".join(split_sentences(text)[:1])
    return re.search(_THE_PAST, first) is not None and not _binds(first)


def _is_an_aside(paragraph: str) -> bool:
    return (
        re.match(r"(?i:\(?(?:note|nb|warning|update|edit)\b ?[:(])|Note (?:[A-Z]|th)", paragraph)
        is not None
    )


def _collect_words(text: str) -> set[str]:
    return set(text.lower().translate(_NO_PUNCTUATION).split()) - _FILLER
