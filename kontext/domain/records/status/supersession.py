"""The records that a record says it supersedes, extends or is superseded by."""

import re
from urllib.parse import unquote

from kontext.domain.records.entry import ON_ONE_POINT, PARTLY
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.languages import list_spellings
from kontext.domain.records.names import get_record_stem, is_numbered
from kontext.domain.records.status.statements import put_verb_first, strip_strikeouts
from kontext.domain.routing.paths import basename

_VERBS = {
    "superseded_by": r"(?:super[sc]ee?ded|replaced|obsoleted)"
    r"[*_]*+(?: (?:on |in |\()[\d-]++\)?)?[ _-]by",
    "supersedes": r"super[sc]ee?des|replaces|obsoletes",
    "extends": r"extends|amends|refines",
}
_VERB = "|".join(
    f"(?P<{name}>{'|'.join([verbs, *list_spellings(name)])})" for name, verbs in _VERBS.items()
)
_WITHOUT_BY = (
    r"(?i)^[\W_]*+(?:super[sc]ee?ded|replaced)\b(?![*_]*+[ _-]by\b)[\s*_:,.(—–→>-]*+"
    r"(?:(?:see|with|in|through)\b[: ]*+)?(?=\[|`|ADR|0\d)"
)
_TARGET = (
    r"\[(?P<label>[^\[\]]*+)\](?:\((?P<url>[^()]*+)\)|\[[^\[\]]*+\])?"
    r"|`(?P<code>[^`]++)`"
    r"|(?P<name>https?://[\w./-]{1,300}\.md\b|[\w#./][\w./-]*+(?:(?<=ADR)[ #]++\d++)?)"
)
_BETWEEN = r"(?:[\s,;:&*_]|and\b|(?:the|el|l[ae]) |l['’]|ADRs? (?=\[)|ADRs\b|decision\b)*+"
_ONLY_A_PART = r"['’]s\b|[ ,(—–*_-]*+(?:§|partly|partial|in part|section \d|item \d)"
_A_TITLE = r"[ *_]*+(?:\([^()]*+\)|[\"“][^\"”]*+[\"”])"
_NARROWED = rf"(?i)(?:{_A_TITLE})??[\s,:(—–*_-]*+{ON_ONE_POINT}"
# `Supersedes ADR-3 for phones` names a scope, but `for these reasons` does not.
_FOR_SOME = (
    r"(?i)[ *_]*+(?:for|on) (?![^.]*\d{4}"
    r"|(?:\w++ ){0,3}?(?:reasons?|clarity|simplicity|good|acceptance|merge)\b)"
)
_LONGEST_REMARK = 200
_NO_TARGET = frozenset({"none", "n/a", "n.a", "n.a.", "na", "-", "—", "–", "nothing", "tbd", "no"})


def find_relations(statement: str) -> list[tuple[str, str]]:
    """Pairs of a field and a target, from text such as `Superseded by [x](0007-x.md)`."""
    text = put_verb_first(strip_strikeouts(statement))
    return [
        (verb.lastgroup or "", target)
        for verb in re.finditer(rf"\b(?:(?P<partly>part(?:ial)?ly \w++)|{_VERB})\b", text, re.I)
        if verb.lastgroup != "partly"
        for target in find_targets(text[verb.end() :], verb.lastgroup or "")
    ]


def opens_with_relation(line: str) -> bool:
    lead_in = (
        r"(?:[\s*_+-]|[^\w\x00-\x7f«“„])*+"
        r"(?:This (?:ADR|decision|record|RFC|proposal) (?:is |was |has been )?)?"
    )
    return re.match(rf"{lead_in}(?:{_VERB})\b", put_verb_first(line), re.I) is not None


def insert_missing_by(statement: str) -> str:
    """`superseded by ADR-3` for `Superseded: ADR-3` and `Superseded (see ADR-3)`."""
    return re.sub(_WITHOUT_BY, "superseded by ", statement)


def names_a_successor(statement: str) -> bool:
    """Whether a statement opens by saying which record replaces the whole of this one."""
    opening = find_relations(statement)[:1] if opens_with_relation(statement) else []
    is_partial = re.search(rf"(?i)\b(?:{PARTLY}\b|{ON_ONE_POINT})", _remove_links(statement))
    return any(name == "superseded_by" for name, _ in opening) and not is_partial


def _remove_links(text: str) -> str:
    return re.sub(r"\[[^\[\]]*+\](?:\([^()]*+\))?", "", text)


def find_targets(text: str, relation: str) -> list[str]:
    """The references that the text begins with, up to the first ordinary word.

    A record that is superseded on one point only is left out, since the rest of it holds.
    """
    targets: list[str] = []
    position = 0
    pattern = re.compile(rf"{_BETWEEN}(?:{_TARGET})", re.IGNORECASE)
    while found := pattern.match(text, position):
        position = found.end()
        if found["label"] is not None:
            target = _parse_link_target(found["label"], found["url"] or "")
        elif found["code"]:
            target = parse_target(found["code"])
        else:
            name = found["name"].rstrip(".")
            follows = "" if name != found["name"] else text[position : position + 8]
            target = parse_target(name) if _is_reference(name, follows, not targets) else ""
        if not target or re.match(_ONLY_A_PART, text[position : position + 30], re.IGNORECASE):
            break
        rest = text[position : position + _LONGEST_REMARK]
        if relation == "supersedes" and (re.match(_NARROWED, rest) or re.match(_FOR_SOME, rest)):
            # In `A and B on one point` the words are about both. In brackets they are B's alone.
            return targets if rest.lstrip("*_ ").startswith("(") or ";" in found[0] else []
        targets.append(target)
    return targets


def is_narrowed(item: str) -> bool:
    """Whether an item of `supersedes`, such as `ADR-3 (in part)`, names only a part."""
    name = re.match(_TARGET, item)
    return name is not None and re.match(_NARROWED, item[name.end() :]) is not None


def _is_reference(word: str, follows: str, is_first: bool) -> bool:
    """Tell `Replaces 3` and `Replaces ADR 3 because` from `Replaces 3 cron jobs`."""
    if re.search(r"^(?i:ADR)[-_ #]*+\d|^0\d|^[A-Z]{1,8}-0\d|^D(?:EC)?-\d|\.(?:md|rst|adoc)$", word):
        return True
    if word.isdigit():
        return re.match(r"\s*+(?:$|[,;:()]|and\b)", follows) is not None
    return is_first and not follows.strip()


def parse_target(item: str) -> str:
    """The id, stem or number that one item of a list names; empty for `none`."""
    if item.lower() in _NO_TARGET or re.fullmatch(r"(?i)(?:ADR-?)?(?:x{3,}|n{3,})(?:-.*)?", item):
        return ""
    if link := re.match(r"\[([^\[\]]*+)\]\(([^()]*+)\)", item):
        return _parse_link_target(link[1], link[2])
    if number := re.fullmatch(r"(?:ADR[-_ #]*+|#)(\d++)(?:[:.]? .*)?", item, re.IGNORECASE):
        return number[1]
    return _parse_linked_stem(item) or item.removeprefix("kx:").removeprefix("[[").removesuffix(
        "]]"
    )


def _parse_link_target(label: str, url: str) -> str:
    if stem := _parse_linked_stem(unquote(url.partition(' "')[0].strip("<> "))):
        return stem
    number = re.match(r"(?:ADR[-_ #]*+)?(\d++)\b", label, re.IGNORECASE)
    if number and not label[number.end() :].startswith("-"):
        return number[1]
    if "://" not in url and is_numbered(page := basename(url.rstrip("/"))):
        return page  # a record's folder, or its page on a site
    return parse_target(label) if re.fullmatch(r"\w++-[\w-]++", label) else ""


def _parse_linked_stem(url: str) -> str | None:
    path = url.partition("#")[0].replace("\\", "/")
    return get_record_stem(path) if path.lower().endswith(RECORD_SUFFIXES) else None
