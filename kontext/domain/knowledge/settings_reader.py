"""Reading settings: `kontext.toml`, `[[inherit]]` tables, ADR pointers and a rules file's globs.

A bad value is reported with its line and takes its default, so one typo does not lose the rest.
"""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import TypeVar, get_args

from pyrsistent import pmap, pvector

from kontext.domain.knowledge.lenient_toml import Setting, read_toml
from kontext.domain.knowledge.settings import (
    Inherit,
    KindSettings,
    Numbering,
    PersonalSources,
    Settings,
)
from kontext.domain.limits import DOCUMENT_BYTES, PATH_BYTES
from kontext.domain.records.entry import KINDS, Style, parse_kind
from kontext.domain.records.fields import parse_list, parse_word
from kontext.domain.records.findings import Finding, make_error, quote_value
from kontext.domain.records.globs import find_broken_limit, normalize_slashes
from kontext.domain.records.header.front_matter import split_fields
from kontext.domain.records.markdown_blocks import find_front_matter
from kontext.domain.routing.paths import RepoPath, basename, join, parse_repo_path
from kontext.domain.routing.remotes import identify_remote, remove_credentials
from kontext.domain.text import decode, fit_line

_Value = TypeVar("_Value")
_STYLES: Mapping[str, Style] = {style: style for style in get_args(Style)} | {
    "yaml": "frontmatter",
    "adr": "nygard",
    "adrtools": "nygard",
    "fields": "bullet",
    "log4brains": "bullet",
}
_NUMBERINGS: Mapping[str, Numbering] = {name: name for name in get_args(Numbering)} | {
    "dated": "date",
    "number": "sequential",
    "numbered": "sequential",
    "slug": "none",
}
_SCOPING_FIELDS = ("paths", "globs", "applyto", "filematchpattern")
_A_FOLDER = "a folder inside the checkout, with no `..` and outside `.git`"
_FOLDERS = "a list of folders inside the checkout, with `!` before each that is to be left out"
_GLOBS = "a list of globs within the limits of 4 KiB and 1,000 expansions"
_NAMES_ENTRIES = r"inherit\..*|store\.(?:dir|records|kinds\..*\.path)"

_MOST_SOURCES = 64
_LEAST_LIKENESS, _LIKENESS_OF_A_SLIP = 0.72, 0.8


def parse_settings(file: str, data: bytes) -> tuple[Settings, tuple[Finding, ...]]:
    """The settings in a `kontext.toml`. A bad value is reported and takes its default."""
    stated, findings = read_toml(file, data)
    inherit, of_inherit = _parse_inherits(file, stated)
    stated = {key: setting for key, setting in stated.items() if not _is_inherit_key(key)}
    findings += of_inherit
    known = ["inherit.from", "inherit.remote"]

    def take(key: str, read: Callable[[object], _Value | None], wanted: str) -> _Value | None:
        known.append(key)
        setting = stated.get(key)
        if setting is None:
            return None
        value = read(setting.value)
        if value is None:
            cause = f"`{key}` must be {wanted}, not `{quote_value(str(setting.value))}`"
            findings.append(make_error(file, setting.line, fit_line(cause)))
        return value

    kinds = {
        kind: KindSettings(
            take(f"{table}.path", _parse_folder, _A_FOLDER),
            take(f"{table}.style", _parse_style, f"one of {', '.join(get_args(Style))}"),
            take(
                f"{table}.numbering", _parse_numbering, f"one of {', '.join(get_args(Numbering))}"
            ),
            take(f"{table}.trailer", _parse_trailer, "one word, such as Decision"),
        )
        for table, kind in _find_kind_tables(file, stated, findings).items()
    }
    default = Settings()
    threshold = take("freshness.threshold_commits", _parse_count, "a whole number")
    budget = take(
        "brief.budget_tokens", lambda v: _parse_count(v) or None, "a whole number above 0"
    )
    session = take(
        "brief.session_tokens", lambda v: _parse_count(v) or None, "a whole number above 0"
    )
    settings = Settings(
        store_dir=take("store.dir", _parse_folder, _A_FOLDER) or default.store_dir,
        kinds=pmap(kinds),
        budget_tokens=budget or default.budget_tokens,
        session_tokens=session or default.session_tokens,
        threshold_commits=default.threshold_commits if threshold is None else threshold,
        include=pvector(take("sources.include", _parse_globs, _GLOBS) or ()),
        exclude=pvector(take("sources.exclude", _parse_globs, _GLOBS) or ()),
        allowed_secrets=pvector(take("secrets.allow", _parse_texts, "a list of strings") or ()),
        records=pvector(take("store.records", _parse_folders, _FOLDERS) or ()),
        inherit=pvector(inherit),
        discover=take("discover", _parse_switch, "true or false") is not False,
    )
    findings += _report_unknown_settings(file, stated, known, {each.line for each in findings})
    return settings, tuple(sorted(findings, key=lambda each: (each.line, each.message)))


def parse_personal_sources(file: str, data: bytes) -> PersonalSources:
    # Other lines may hold credentials, so nothing that is wrong with them is quoted here.
    stated = read_toml(file, data)[0]
    inherit, findings = _parse_inherits(file, stated, is_personal=True)
    clones, discover = (
        stated.get("clones", Setting([], 0)),
        stated.get("discover", Setting(True, 0)),
    )
    folders = _parse_texts(clones.value)
    if folders is None or not all(re.match(r"/|~(?:/|$)", folder) for folder in folders):
        cause = "`clones` must be a list of folders, each absolute or starting with `~/`"
        findings.append(make_error(file, clones.line, cause))
    if (is_on := _parse_switch(discover.value)) is None:
        findings.append(make_error(file, discover.line, "`discover` must be true or false"))
    return PersonalSources(inherit, findings, folders or (), is_on is not False)


def _parse_inherits(
    file: str, stated: Mapping[str, Setting], *, is_personal: bool = False
) -> tuple[list[Inherit], list[Finding]]:
    """A table with a bad value is left out whole, so that it cannot bring more than was meant."""
    found: list[Inherit] = []
    findings = []
    for table in _find_inherit_tables(stated):
        is_remote = "remote" in table and not is_personal
        places = ("from", "under") if is_personal else ("remote",) if is_remote else ("from",)
        line = table.get(places[0], next(iter(table.values()))).line
        causes = [
            (each.line, f"`{quote_value(key)}` is none of {', '.join((*places, 'tags'))}")
            for key, each in table.items()
            if key not in (*places, "tags")
        ]
        written = {
            key: _parse_source_path(table[key].value) if key in table else None for key in places
        }
        source = written[places[0]] or ""
        if is_remote and not identify_remote(source):
            causes.append((line, "`remote` must be a URL that `git clone` takes"))
        causes += [(line, f"`{key}` must be a path") for key in places if not written[key]]
        if (tags := _parse_tags(table["tags"].value) if "tags" in table else ()) is None:
            causes.append((table["tags"].line, "`tags` must be a list of words"))
        if len(found) == _MOST_SOURCES:
            causes.append((line, f"it is past the limit of {_MOST_SOURCES} sources"))
        for at, cause in causes[:1]:
            findings.append(make_error(file, at, f"this `[[inherit]]` is ignored: {cause}"))
        if not causes:
            source, under = (
                remove_credentials(source) if is_remote else source,
                written.get("under"),
            )
            found.append(Inherit(source, tags or (), file, line, under or "", is_remote))
    return found, findings


def parse_adr_pointer(file: str, data: bytes) -> list[RepoPath]:
    """The folders, from the checkout's root, that an `.adr-dir` or `.log4brains.yml` names."""
    text = (decode(data) if len(data) <= DOCUMENT_BYTES else None) or ""
    if basename(file) == ".adr-dir":
        written = [line for line in text.split("\n") if parse_word(line)][:1]
    else:
        written = re.findall(r"(?im)^[ \t-]*+[\"']?adrFolder[\"']? ?:(.*)", text)
    folders = (_resolve_folder(file.rpartition("/")[0], parse_word(each)) for each in written)
    return list(dict.fromkeys(filter(None, folders)))


def parse_rule_globs(text: str) -> tuple[str, ...] | None:
    """A rules file's globs: empty if it applies only on request, and None if it always does."""
    front = find_front_matter(text.replace("\r\n", "\n"))
    if front is None or front.rest is None:
        return None
    raw = {field.name: field.raw for field in split_fields(front)[0]}
    always = parse_word(raw.get("alwaysapply", "")).lower()
    mode = parse_word(
        raw.get("inclusion") or raw.get("trigger") or ""
    ).lower()  # Kiro's; Windsurf's
    if always in ("true", "yes") or mode in ("always", "always_on"):
        return None
    stated = (glob for name in _SCOPING_FIELDS for glob in parse_list(raw.get(name, "")))
    globs = tuple(map(normalize_slashes, stated))
    if find_broken_limit(globs) or mode in ("manual", "auto", "model_decision"):
        return ()
    # Cursor attaches a rule with no globs and `alwaysApply: false` only on request.
    return globs or (() if always or mode else None)


def _report_unknown_settings(
    file: str, stated: Mapping[str, Setting], known: Sequence[str], reported: Container[int]
) -> Iterator[Finding]:
    for key, (value, line) in stated.items():
        # `?` stands for a table whose header could not be read.
        if key not in known and line not in reported and not key.startswith("?"):
            meant = _find_meant_setting(key, known)
            hint = f"; did you mean `{meant}`?" if meant else ""
            cause = f"`{quote_value(key)}` is no setting, and is ignored{hint}"
            # Any other key may be a later release's, and so may one with a number or a switch.
            hides_rules = re.fullmatch(_NAMES_ENTRIES, meant) and not isinstance(value, int | float)
            yield Finding("error" if hides_rules else "warning", file, line, cause)


def _find_meant_setting(key: str, known: Sequence[str]) -> str:
    """The setting of which a key is a misspelling, or which it puts in the wrong table."""
    from difflib import SequenceMatcher

    def rate(one: str, other: str) -> float:
        ratio = SequenceMatcher(None, one, other).ratio()
        return ratio if ratio >= _LEAST_LIKENESS else 0

    table, _, name = key.rpartition(".")
    parts = (re.sub(r"(?:ance|s)?(?:[-_]?(?:from|remote))?$", "", it) for it in key.split("."))
    if any(rate(part, "inherit") >= _LIKENESS_OF_A_SLIP for part in parts):
        return "inherit.remote" if name == "remote" else "inherit.from"
    of_kinds = (f"store.kinds.{kind}.{field}" for kind in KINDS for field in KindSettings._fields)
    settings = [each.rpartition(".") for each in (*known, *of_kinds)]
    is_known_table = table in (it[0] for it in settings)
    rated = [
        (rate(name, its_name), rate(table, its_table), its_table + dot + its_name)
        for its_table, dot, its_name in settings
        if rate(name, its_name)
        # A short name, such as `dir`, may well mean something else in another table.
        if not table or rate(table, its_table) or (is_known_table and len(its_name) > len("path"))
    ]
    whole = [(rate(key, each), 0.0, each) for each in known if not table and rate(key, each)]
    return max(rated or whole, key=lambda it: it[:2], default=(0, 0, ""))[2]


def _find_kind_tables(
    file: str, stated: Mapping[str, Setting], findings: list[Finding]
) -> dict[str, str]:
    tables: dict[str, str | None] = {}
    for key, setting in stated.items():
        table = key.rpartition(".")[0]
        if table.startswith("store.kinds.") and table not in tables:
            tables[table] = parse_kind(table.removeprefix("store.kinds."))
            if tables[table] is None:
                cause = f"`{quote_value(table)}` names no kind: use one of {', '.join(KINDS)}"
                findings.append(make_error(file, setting.line, cause))
    return {table: kind for table, kind in tables.items() if kind}


def _resolve_folder(base: str, written: str) -> RepoPath | None:
    path = written.replace("\\", "/")
    if not path or _is_absolute(path):
        return None
    parts: list[str] = []
    for part in join(base, path).split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return _parse_folder("/".join(parts))


def _is_absolute(path: str) -> bool:
    return re.match(r"[/~]|[A-Za-z]:", path) is not None


def _parse_folder(value: object) -> RepoPath | None:
    if not isinstance(value, str) or len(value) > PATH_BYTES:
        return None
    path = value.strip().replace("\\", "/")
    if _is_absolute(path) or not path.isprintable() or ".git" in path.lower().split("/"):
        return None
    return parse_repo_path(path)


def _parse_folders(value: object) -> list[str] | None:
    written = _parse_texts(value)
    found = []
    for text in map(str.strip, written or ()):
        path = (
            "."
            if text in (".", "./")
            else _parse_folder(text.removeprefix("!").removesuffix("/**"))
        )
        if path is None:
            return None
        found.append(f"!{path}" if text.startswith("!") else str(path))
    return None if written is None else found


def _parse_count(value: object) -> int | None:
    digits = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[,_ '\xa0]\d{3}){1,2})(?:\.0)?", str(value).strip())
    return int(re.sub(r"\D", "", digits[1])) if digits else None


def _parse_switch(value: object) -> bool | None:
    words = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
    return words.get(str(value).strip().lower())


def _parse_texts(value: object) -> list[str] | None:
    if isinstance(value, str):
        return [value] if value else []
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return [item for item in value if item]
    return None


def _parse_globs(value: object) -> list[str] | None:
    written = parse_list(value) if isinstance(value, str) else _parse_texts(value)
    if written is None or find_broken_limit(written):
        return None
    return [normalize_slashes(glob.strip()) for glob in written]


def _parse_style(value: object) -> Style | None:
    return _STYLES.get(re.sub(r"[-_ ]", "", str(value).lower()))


def _parse_numbering(value: object) -> Numbering | None:
    return _NUMBERINGS.get(str(value).strip().lower())


def _parse_trailer(value: object) -> str | None:
    word = value.strip().removesuffix(":") if isinstance(value, str) else ""
    return word if re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,60}", word) else None


def _is_inherit_key(key: str) -> bool:
    return key.partition(".")[0] == "inherit"


def _find_inherit_tables(stated: Mapping[str, Setting]) -> Iterator[dict[str, Setting]]:
    """Each `[[inherit]]` table. `inherit = ["org"]` and a list of inline tables count too."""
    tables: dict[str, dict[str, Setting]] = {}
    for key, (value, line) in stated.items():
        if key == "inherit":
            for item in value if isinstance(value, list) else [value]:
                fields = item if isinstance(item, dict) and item else {"from": item}
                yield {name.lower(): Setting(each, line) for name, each in fields.items()}
        elif found := re.fullmatch(r"inherit\.(?:(\d+)\.)?(.*)", key, re.DOTALL):
            tables.setdefault(found[1], {})[found[2]] = Setting(value, line)
    yield from tables.values()


def _parse_source_path(value: object) -> str | None:
    is_usable = isinstance(value, str) and len(value) <= PATH_BYTES and value.isprintable()
    return str(value).strip().replace("\\", "/") if is_usable else None


def _parse_tags(value: object) -> tuple[str, ...] | None:
    written = parse_list(value) if isinstance(value, str) else value
    if not isinstance(written, list) or not all(isinstance(tag, str) for tag in written):
        return None
    return tuple(tag.strip().casefold() for tag in written if tag.strip())
