"""What a file's name says: whether the file can be a record, and which number the record has."""

import re
from collections import Counter
from collections.abc import Iterable

from kontext.domain.records.format_registry import RECORD_SUFFIXES, TEMPLATE_SUFFIXES
from kontext.domain.routing.paths import RepoPath, basename, strip_extension

PROPOSALS = frozenset(
    {"rfd", "kep", "tep", "pep", "oep", "eep", "cep", "gep", "jep", "nep", "eip", "erc"}
)
"""What some projects call their proposals, as in `peps/pep-3107.rst`."""

PROPOSAL_LABEL = r"(?!step|prep|tip)[a-z]{1,2}[ie]p"
"""Any other project's enhancement or improvement proposals, as in `slep007` and `HIP-0003`."""

_LABEL = r"(?:(?:[a-z]{1,12}[-_])?(?:m?adr|ad|dr|rfc|decision)[-_ ]?|#)?"
_NUMBER = r"(?!\d{4}-\d\d-\d\d)(\d{1,6})(?!\d)"
_NUMBERED = rf"(?i)({_LABEL}){_NUMBER}"
_PREFIX = rf"(?:[A-Za-z]{{1,20}}[-_]){{1,4}}|[A-Z]{{2,8}}|{PROPOSAL_LABEL}"
_IN_A_SERIES = rf"({_PREFIX}){_NUMBER}(?![^-_. ])"
_INDEXES = frozenset({"readme", "index", "_index"})
_MAIN_FILES = frozenset({"adr", "decision", "proposal", "rfc", "record"})
_GUIDES = frozenset(
    {"readme", "index", "toc", "summary", "contents", "contributing", "changelog", "license"}
    | {"licence", "process", "agents", "claude", "sidebar", "log", "table of contents", "example"}
)
_TEMPLATES = frozenset(
    {"template", "templates", "skeleton", "tmpl"}
    | {"vorlage", "modèle", "modele", "plantilla", "modelo", "šablona", "sablona", "шаблон"}
    | {"模板", "模版", "テンプレート", "템플릿"}
)
# Words that say which template or index a file is, and so name no decision.
_QUALIFIERS = frozenset(
    {"adr", "adrs", "madr", "nygard", "rfc", "architecture", "architectural", "decision"}
    | {"decisions", "record", "records", "bare", "minimal", "short", "long", "full", "blank"}
    | {"title", "name", "md", "of", "the"}
)
_TOP = 600  # characters
_PLACEHOLDER = re.compile(r"x{3,}|n{3,}|y{4}(?:mmdd)?|mm|dd")


def split_section(file: str) -> tuple[str, str]:
    """`DECISIONS.md` and `D-024` for `DECISIONS.md#D-024`. A whole file has no second part."""
    if "#" not in file:
        return file, ""
    log, _, name = file.rpartition("#")
    is_section = log.lower().endswith(".md") and not ("/" in name or name.endswith(RECORD_SUFFIXES))
    return (log, name) if is_section else (file, "")


def get_source_file(file: str) -> RepoPath:
    """The file that holds a record, as git and the disk know it."""
    return RepoPath(split_section(file)[0])


def get_suffix(file: str) -> str:
    """`.rst`; or all of `.html.md.erb`."""
    found = re.search(r"(?i)(?:\.html)?\.md(?:\.erb)?$|\.[^./]*+$", file)
    return found[0] if found else ""


def is_named_by_its_folder(file: str) -> bool:
    """Whether this is the file that stands for a folder, as `0001-x/README.md` does."""
    folder, _, name = file.rpartition("/")
    stem = name.partition(".")[0].lower()
    if not folder or (stem not in _INDEXES and stem not in _MAIN_FILES):
        return False
    is_main = stem in _INDEXES or is_numbered(basename(folder))
    return is_main and name[len(stem) :] == get_suffix(name)


def get_record_stem(file: str) -> str:
    """The name that a record goes by: its file's, or that of the folder which is its own."""
    if section := split_section(file)[1]:
        return section
    if is_named_by_its_folder(file):
        return file.split("/")[-2]
    is_template = file.endswith(TEMPLATE_SUFFIXES)
    return basename(file)[: -len(get_suffix(file))] if is_template else strip_extension(file)


def get_record_folder(file: str) -> str:
    """Where a record lies among its neighbours, which is above a folder that is its own.

    A section's neighbours are the other sections of its log.
    """
    if (source := get_source_file(file)) != file:
        return source
    folder = file.rpartition("/")[0]
    return folder.rpartition("/")[0] if is_named_by_its_folder(file) else folder


def is_numbered(name: str) -> bool:
    """Whether a name opens with a number or a date, after the prefix of a series if it has one."""
    return name[:1].isdigit() or _match_number(name) is not None


def _match_number(name: str) -> re.Match[str] | None:
    if found := re.match(_NUMBERED, name):
        return found
    found = re.match(_IN_A_SERIES, name)
    # Only its zeros tell `shop-api-003-x` from `use-3-zones` and `http-404-pages`.
    is_padded = found and found[2][0] == "0" and len(found[2]) > 1
    return found if is_padded or (found and found[1].lower().strip("-_") in PROPOSALS) else None


def parse_record_number(file: str) -> int | None:
    """7 for `0007-x.md` and `adr-007.md`. A date is no number, nor is the 3 in `use-3-zones.md`."""
    return int(found[2]) if (found := _match_number(get_record_stem(file))) else None


def format_record_number(file: str) -> str:
    """The number as the record spells it, such as `0007` or `ADR-7`; empty if it has none."""
    found = _match_number(split_section(file)[1] or get_record_stem(file))
    return found.string[: found.end(2)] if found else ""


def identify_number(file: str) -> tuple[str, int] | None:
    """The series and the number: `rfc` and 3 for `RFC-003-x.md`, and for `rfcs/0003-x.md`."""
    if not (found := _match_number(get_record_stem(file))):
        return None
    label = found[1].lower().strip("-_ #") or guess_series_label(file)
    return "adr" if label in ("madr", "ad", "decision") else label, int(found[2])


def find_unnumbered_prefix(file: str) -> str | None:
    """`gh` for `GH-XXXX-bound-queues.md`, whose author had no number yet. A template has none."""
    stem = get_record_stem(file).lower()
    found = re.match(r"([a-z]{1,12})[-_](?:x{3,}|n{3,}|tbd)[-_](?=.*[a-z])", stem)
    is_template = re.search(r"template|title|description|slug|example", stem)
    return found[1] if found and not is_template else None


def find_series(files: Iterable[str]) -> dict[str, tuple[str, int]]:
    """Each numbered file's prefix and number. `shop-100-x` counts beside `shop-099-y`."""
    stems = {file: get_record_stem(file) for file in files}
    sure = {file: found for file, stem in stems.items() if (found := _match_number(stem))}
    others = ((f, re.match(_IN_A_SERIES, stem)) for f, stem in stems.items() if f not in sure)
    unsure = {file: found for file, found in others if found}
    shared = Counter(found[1] for found in unsure.values() if found[1].isupper())
    prefixes = {found[1] for found in sure.values()} | {p for p, n in shared.items() if n > 1}
    numbered = sure | {file: found for file, found in unsure.items() if found[1] in prefixes}
    return {file: (found[1], int(found[2])) for file, found in numbered.items()}


def guess_series_label(file: str) -> str:
    """`tep` for `teps/0007-x.md`, `rfc` for `rfcs/0007-x/README.md`, and `adr` for most."""
    folder = basename(get_record_folder(file)).lower().removesuffix("s")
    return folder if re.fullmatch(r"rf[cd]|[a-z]{1,2}[ie]p|[a-z]dr", folder) else "adr"


def find_stated_series(file: str, text: str) -> str:
    """`se` for `0042-x.md` if its text calls itself SE-0042 near the top."""
    number = parse_record_number(file)
    named = re.findall(r"\b([A-Z]{2,6})[- ]?(\d{1,6})\b", text[:_TOP]) if number else ()
    return next((label.lower() for label, digits in named if int(digits) == number), "")


def parse_number_reference(name: str) -> int | None:
    """7 for a reference that is a number and nothing more: `7`, `#7`, `ADR-0007`."""
    return int(found[2]) if (found := re.fullmatch(_NUMBERED, name)) else None


def parse_series_reference(name: str) -> tuple[str, int] | None:
    """`tep` and 7 for the reference `TEP-0007`."""
    found = re.fullmatch(_IN_A_SERIES, name)
    return (found[1].lower().strip("-_"), int(found[2])) if found else None


def render_number_prefix(number: int, like: str) -> str:
    """How a new record's name begins: `adr-008_` if `like` is `adr-007_x.md`, else `0008-`."""
    found = re.match(_NUMBERED, like) or re.match(_IN_A_SERIES, like)
    if found is None or not (is_numbered(like) or found[1].isupper() or len(found[2]) > 2):
        return f"{number:04}-"
    separator = like[found.end() :][:1]
    return f"{found[1]}{number:0{len(found[2])}}{separator if separator in ('_', ' ') else '-'}"


def is_record_file(name: str) -> bool:
    """Whether a file can be an entry: it is in a known format, and no template, index or README."""
    name = basename(name).lower()
    if not name.endswith(RECORD_SUFFIXES) or name.startswith((".", "readme.")):
        return False
    stem = name.removesuffix(get_suffix(name))
    if stem.endswith(".template"):
        return False
    words = re.findall(r"[^\W\d_]+", re.sub(r"^a?dr(?=xxx|nnn)", "adr-", stem))
    subject = " ".join(w for w in words if w not in _QUALIFIERS and not _PLACEHOLDER.fullmatch(w))
    # Any digits but zeros or a version count, a date too: in doubt, a file is kept as a record.
    has_number = re.match(r"\D*+(?<!v)0*[1-9]", stem)
    # Tools number a template 0, 1 or 999; `0009-templates.md` is a decision about templates.
    if subject in _TEMPLATES and (not has_number or re.match(r"\D*0*(1|9999?)(?!\d)", stem)):
        return False
    if not has_number and re.search(r"00[-_ ]template$", stem):
        return False
    if not has_number and _is_a_variant_of_a_guide(words, subject.split()):
        return False
    if (not subject or subject in PROPOSALS) and (
        re.fullmatch(r"\D++0{3,}", stem) or any(map(_PLACEHOLDER.fullmatch, words))
    ):
        return False
    # `0007-changelog.md` is a decision about the changelog; `0000-index.md` is an index.
    return subject not in _GUIDES or bool(has_number)


def _is_a_variant_of_a_guide(words: list[str], subject: list[str]) -> bool:
    """`README-zh`, `adr-template-v2`, `000-template-example`, `NNNN-title-with-dashes`."""
    if words and _PLACEHOLDER.fullmatch(words[0]):
        return True
    kinds = ("example", "general", "generic")
    is_short = len(subject) == 2 and (len(subject[1]) <= 2 or subject[1] in kinds)
    return is_short and subject[0] in {*_TEMPLATES, "readme", "index"}
