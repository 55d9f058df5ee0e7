"""Where in its Markdown a record's title and fields are looked for, and where its body begins."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from kontext.domain.records.fields import Field, normalize_field_name
from kontext.domain.records.header.informal_status import (
    find_banner,
    find_banner_in_metadata,
    find_fenced_status,
    find_informal_status,
)
from kontext.domain.records.header.labelled_fields import (
    cut_field,
    find_labelled_fields,
    find_value_below,
    identify_field,
    split_heading_label,
)
from kontext.domain.records.markdown_blocks import (
    blank_code_and_comments,
    find_headings,
    split_prose,
)
from kontext.domain.records.outline import Heading, Outline
from kontext.domain.records.status.statements import is_running_prose
from kontext.domain.records.status.supersession import (
    find_relations,
    insert_missing_by,
    names_a_successor,
    opens_with_relation,
)
from kontext.domain.records.titles import is_placeholder
from kontext.domain.text import fold_text

END_OF_FIELDS = "<!-- end of fields -->"
"""Written above a body that could be taken for fields. No field is looked for below it."""

_RULE_SECTIONS = ("forbid", "require", "changes_with")
_VALUE_SECTIONS = (
    *("status", "date", "updated", "title", "paths", "tags", "superseded_by"),
    *_RULE_SECTIONS,
)
_PATH_SECTIONS = ("paths", "changes_with")
_SENTENCE = r"(?:[-*+] )?[^\W\d_]++ (?:\S++ )*?(?:[^\W\d_]++ ){2}[^\W\d_]++[.,:]?(?: |$)"
_AMBIGUOUS_HEADINGS = ("state", "data")
_FIELD_SECTIONS = ("metadata", "meta", "header", "document_information")
_LINK_SECTIONS = re.compile(r"links|related|references|more information|see also|relations", re.I)
_LINKED_SUCCESSOR = r"\]\((?![^()]*(?i:example|template))[^()]*\d"  # but not a template's link
_LONGEST_SECTION = 200  # lines; no field is looked for further down
_MOST_SECTIONS = 200
_HEADER_LINES = 40


def outline_text(text: str, start: int, metadata: list[Field], adr: bool) -> Outline:
    """The outline of a record whose text, from line `start` on, may state its title and fields."""
    names = {field.name for field in metadata}
    outline, guarded = _read_header(text.split("\n"), start, titled="title" in names)
    if adr and outline.title and is_placeholder(outline.title.text):
        outline = outline._replace(title=None)
    # The style is that of the status. An ADR with no status or front matter has its first field's.
    stated = [field for field in outline.fields if field.name == "status" and "status" not in names]
    if adr and "stage" in names and "status" not in names and not stated:
        metadata = [*metadata, *(f._replace(name="status") for f in metadata if f.name == "stage")]
    stated += outline.fields if adr and not start else ()
    style = stated[0].style if stated else "madr" if adr else "frontmatter"
    body = outline.body
    if style == "nygard" and not guarded and "\n#" not in body:
        body = body.removeprefix("## Decision\n\n")  # a body's only heading is part of the layout
    sections = partial(split_prose, body)
    banner = outline.banner or find_banner_in_metadata(metadata)
    return outline._replace(
        metadata=metadata, banner=banner, body=body, sections=sections, style=style
    )


def _read_header(lines: Sequence[str], start: int, *, titled: bool) -> tuple[Outline, bool]:
    """What the lines state from `start` on, and whether END_OF_FIELDS is among them.

    `titled` says that the front matter above `start` has a title.
    """
    guarded = END_OF_FIELDS in lines[start:]
    end = lines.index(END_OF_FIELDS, start) if guarded else len(lines)
    prose = [""] * start + blank_code_and_comments(lines[start:end])
    headings = find_headings(prose)[:_MOST_SECTIONS]
    title = _pick_title(headings, titled)
    parts = [heading for heading in headings if heading is not title]
    bounds = [heading.line for heading in parts] + [end]
    if title:
        prose[title.line : title.end] = [""] * (title.end - title.line)
    preamble = range(start, min(bounds[0], start + _LONGEST_SECTION))
    fields = list(find_labelled_fields(prose, preamble))
    linking = [*preamble]
    seen, layout = set(), [title] if title else []
    for heading, stop in zip(parts, bounds[1:], strict=True):
        part = range(heading.end, min(stop, heading.end + _LONGEST_SECTION))
        links = _LINK_SECTIONS.match(heading.text)
        name = links[0].lower() if links else _name_section(heading)
        if name == "status" and _is_about_the_software(prose, heading, part):
            continue
        if name in _PATH_SECTIONS and _is_about_other_paths(prose, heading, part):
            continue
        layout += [heading] if name in ("status", "date") else []
        if name and name not in seen:
            seen.add(name)
            fields += _read_section_fields(prose, name, heading, part)
            linking += part if links or name == "status" else ()
    if not any(stated.name == "status" for stated in fields):
        spans = [range(h.end, stop) for h, stop in zip(parts, bounds[1:], strict=True)]
        sections = list(zip(parts, spans, strict=True))
        below_title = range(title.end if title else start, preamble.stop)
        fields += find_informal_status(prose, preamble, sections) or find_fenced_status(
            lines, [] if start else [preamble, below_title], sections
        )
    relation_lines = _find_relation_lines(prose, linking, fields)
    banner = find_banner(prose[n] for n in preamble)
    body_start = end + 1 if guarded else _find_body_start(lines, start, layout, fields)
    body = "\n".join(lines[body_start:]).strip("\n")
    return Outline(title, (), fields, headings, relation_lines, banner, body), guarded


def _pick_title(headings: Sequence[Heading], titled: bool) -> Heading | None:
    first = headings[0] if headings else None
    if first is None or not first.text:
        return None
    is_label = first.text.strip("*").lower() in ("status", "context", "title", "meta") or (
        _name_section(first) == "status" and any(each.level == 1 for each in headings[1:])
    )
    if first.level == 1 and not is_label:
        return first
    is_part = _name_section(first) or re.match(r"(?i)context\b|decision$|background$", first.text)
    if titled or is_part or first.level == 1:
        return None
    # A lesser heading above the real title, as a site's name may be, is not the title.
    return next((heading for heading in headings[:2] if heading.level == 1), first)


def may_state_fields(heading: Heading) -> bool:
    return _name_section(heading) is not None or "status" in heading.text.lower()


def _name_section(heading: Heading) -> str | None:
    label = split_heading_label(heading.text)[0]
    name = identify_field(label)
    if name in _VALUE_SECTIONS:
        # "## State" is as likely to be about the software as about the record.
        return None if fold_text(label) in _AMBIGUOUS_HEADINGS else name
    return "metadata" if normalize_field_name(label[:60].strip("*")) in _FIELD_SECTIONS else None


def _is_about_the_software(prose: Sequence[str], heading: Heading, part: range) -> bool:
    """Running prose under `Current status`, or under `### Status` deep in a design."""
    is_deep = heading.level > 2 and heading.line > _HEADER_LINES
    if not is_deep and heading.text.lower() != "current status":
        return False
    stated = list(_read_section_fields(prose, "status", heading, part))
    return len(stated) == 1 and is_running_prose(stated[0].raw)


def _is_about_other_paths(prose: Sequence[str], heading: Heading, part: range) -> bool:
    """A sentence under `Paths`, or `### Paths` deep in a design, is about URLs or a disk."""
    if split_heading_label(heading.text)[1]:
        return False
    first = next(filter(None, (prose[number].strip() for number in part)), "")
    is_deep = heading.level > 2 and heading.line > _HEADER_LINES
    return is_deep or re.match(_SENTENCE, first) is not None


def _read_section_fields(
    prose: Sequence[str], name: str, heading: Heading, part: range
) -> Iterator[Field]:
    line = prose[heading.line]
    if name in _VALUE_SECTIONS and (value := split_heading_label(heading.text)[1]):
        yield cut_field(name, line, heading.line, (line.rfind(value), len(line)), "nygard")
    elif name in ("status", "metadata"):
        labelled = list(find_labelled_fields(prose, part))
        bare = list(find_value_below(name, prose, part, "nygard")) if name == "status" else []
        yield from sorted(bare + labelled, key=lambda each: each.line)
        if name == "metadata":
            yield from _find_name_fields(prose, part)
    elif name in _VALUE_SECTIONS:
        yield from find_value_below(name, prose, part, "nygard")


def _find_name_fields(prose: Sequence[str], part: range) -> Iterator[Field]:
    """`- Name: Warm caches` is the title only here. Elsewhere it may be a person's name."""
    for number in part:
        if (line := prose[number]).startswith(("- Name:", "* Name:")):
            yield cut_field("title", line, number, (len("- Name:"), len(line)), "bullet")


def _find_relation_lines(
    prose: Sequence[str], numbers: Sequence[int], fields: list[Field]
) -> list[str]:
    """The lines that open with a relation, each with the lines that it wraps onto."""
    status = next((field for field in fields if field.name == "status"), None)
    found, quoted = [], []
    for number in dict.fromkeys([*numbers, *([status.line] if status else [])]):
        line = status.raw if status and number == status.line else prose[number]
        if "eded" not in line and "eplaced" not in line and not opens_with_relation(line):
            continue
        if line.startswith(">"):
            quoted += _find_quoted_successor(prose, number)
            continue
        if not find_relations(insert_missing_by(line)):
            following = (
                re.sub(r"^[\s>]*+(?:[-*+] )?", "", each) for each in prose[number + 1 : number + 4]
            )
            line = " ".join([line.rstrip(), *filter(None, following)])
        elif number + 1 < len(prose) and re.match(r" *+[a-z]++ ", prose[number + 1]):
            line = f"{line.rstrip()} {prose[number + 1].strip()}"  # the sentence goes on
        if opens_with_relation(line) or insert_missing_by(line) != line:
            found.append(line)
    return found + quoted if quoted and not any(map(names_a_successor, found)) else found


def _find_quoted_successor(prose: Sequence[str], number: int) -> list[str]:
    """A quotation is boilerplate, unless it stands by itself and links to the successor."""
    line = prose[number].lstrip("> ")
    above = next(filter(None, map(str.strip, reversed(prose[:number]))), "")
    is_introduced = above.endswith(":") or re.match(r"> *+(?!\[!)", above)
    is_real = names_a_successor(line) and re.search(_LINKED_SUCCESSOR, line)
    return [line] if is_real and not is_introduced else []


def _find_body_start(
    lines: Sequence[str], start: int, layout: Sequence[Heading], fields: Sequence[Field]
) -> int:
    """The first line that is neither the title nor a field, nor a part of their layout."""
    spans: list[Heading | Field] = [each for each in fields if each.name != "updated"]
    spans += layout
    taken = {number for span in spans for number in range(span.line, span.end)}
    last_taken = max(taken, default=0)
    for number, line in enumerate(lines[start:], start):
        if not line or number in taken:
            continue
        is_table_head = re.fullmatch(r"[-|: ]++|\| Field \| Value \|", line) and number < last_taken
        is_link = number < start + _LONGEST_SECTION and opens_with_relation(line)
        if not is_table_head and not (is_link and find_relations(line)):
            return number
    return len(lines)
