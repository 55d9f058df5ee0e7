"""Telling a repository of records from one with code, whose records are about that code."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.settings import Settings
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.routing import paths

_PICTURE = (
    r"\.(?:png|jpe?g|gif|svg|webp|ico|pdf|drawio|excalidraw|puml|mmd|mermaid|dot|woff2?|ttf)$"
)
_FURNITURE = r"(?:^|/)(?:\.|(?:licen[cs]e|notice|copying|(?:code)?owners)[^/]*$)"
_TOOLING = (
    r"(?:^|/)(?:_\w+|(?:web)?site|docs?|themes?|layouts|static|assets|scripts?|tools|hack|infra)/"
    r"|^src/(?:pages|components|css)/|\.(?:s?css|html|lock)$"
    r"|^(?:conf\.py|sidebars\.\w+|[\w-]+\.config\.\w+|makefile|gemfile|package(?:-lock)?\.json)$"
)
_DATA = r"\.(?:ya?ml|json|toml|xml|csv|txt|ini|cfg|mod|sum)$"

_LEAST_SHARE = 0.2  # of the files, leaving out pictures, licences and hidden files
_RECORDS_FOR_EACH_CODE_FILE = 4


def is_records_repository(files: Sequence[str], records: Collection[str]) -> bool:
    """Whether a repository holds records and little else: documents, pictures, a site's tooling."""
    own = set(records)
    folders = set(map(paths.parent, own)) - {"", "."}
    others = (file for file in files if file not in own)
    kinds = Counter(_classify_file(file, folders) for file in others)
    count = len(own)
    return (
        count > 0
        and count >= _LEAST_SHARE * (count + kinds.total() - kinds["uncounted"])
        and count >= _RECORDS_FOR_EACH_CODE_FILE * kinds["code"]
        and count >= kinds["code"] + kinds["data"]
        and count >= kinds["code"] + kinds["tooling"]
    )


def may_be_records_repository(files: Sequence[str]) -> bool:
    """Go by names alone, so that the many repositories of code need not be read."""
    documents = [file for file in files if file.lower().endswith(RECORD_SUFFIXES)]
    others = len(files) - len(documents)
    return others <= 50 * len(documents) and is_records_repository(files, documents)


def seems_records_repository(files: Sequence[str]) -> bool:
    """The best verdict for a clone that may not be read: only folders named for records count."""
    folders = layout.list_entry_folders(Settings(), (), layout.guess_adr_folders(files))
    records = {file for each in folders for file in files if each.holds(file) and each.takes(file)}
    return is_records_repository(files, records)


def _classify_file(file: str, record_folders: Collection[str]) -> str:
    name = file.lower()
    if re.search(f"{_PICTURE}|{_FURNITURE}", name) or paths.basename(name) in layout.SIDECARS:
        return "uncounted"
    if name.endswith(RECORD_SUFFIXES) or paths.parent(file) in record_folders:
        return "document"
    if re.search(_TOOLING, name):
        return "tooling"
    return "data" if re.search(_DATA, name) else "code"
