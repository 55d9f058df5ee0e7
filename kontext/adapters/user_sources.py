"""What the user's own settings say about sources. Every call looks, so little is imported."""

import os
import zlib
from collections.abc import Mapping
from dataclasses import astuple

from kontext.adapters.cache.codecs import Codec, load_inherit
from kontext.adapters.cache.file import Cache
from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.domain import limits
from kontext.domain.knowledge.settings import PersonalSources
from kontext.domain.records.findings import Finding

_CODEC: Codec[PersonalSources] = Codec(
    lambda it: [it.inherit, list(map(astuple, it.findings)), *it[2:]],
    lambda form: PersonalSources(
        list(map(load_inherit, form[0])), [Finding(*each) for each in form[1]], *form[2:]
    ),
)


def locate_settings_file(environment: Mapping[str, str]) -> str:
    folder = environment.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(folder):
        folder = os.path.join(get_home(environment), ".config")
    return os.path.join(folder, "kontext", "settings.toml")


def get_home(environment: Mapping[str, str]) -> str:
    home = environment.get("HOME", "")
    return home if os.path.isabs(home) else "/nonexistent"


def read_personal_sources(environment: Mapping[str, str], cache: Cache) -> PersonalSources:
    file = locate_settings_file(environment)
    data = read_small(file, limits.DOCUMENT_BYTES) or b""
    plain = data.replace(b"\0", b"").lower()
    if not any(word in plain for word in (b"inherit", b"clones", b"discover")):
        return PersonalSources()

    def parse() -> PersonalSources:
        from kontext.domain.knowledge.settings_reader import parse_personal_sources

        return parse_personal_sources(file, data)

    return cache.remember("personal-sources", [file, len(data), zlib.crc32(data)], parse, _CODEC)


def resolve_user_path(written: str, environment: Mapping[str, str]) -> str | None:
    """The real path of an absolute one, or of one that starts with `~`."""
    if written.partition("/")[0] == "~":
        written = get_home(environment) + written[1:]
    return resolve_real_path(written) if os.path.isabs(written) else None
