"""The clones that the user's own settings inherit. Every call looks, so little is imported."""

import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import astuple

from kontext.adapters.cache.codecs import Codec, load_inherit
from kontext.adapters.cache.file import Cache
from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.domain import limits
from kontext.domain.knowledge.settings import Inherit
from kontext.domain.records.findings import Finding

_Stated = tuple[Sequence[Inherit], Sequence[Finding]]
_CODEC: Codec[_Stated] = Codec(
    lambda stated: [stated[0], list(map(astuple, stated[1]))],
    lambda form: (list(map(load_inherit, form[0])), [Finding(*each) for each in form[1]]),
)


def locate_settings_file(environment: Mapping[str, str]) -> str:
    folder = environment.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(folder):
        folder = os.path.join(get_home(environment), ".config")
    return os.path.join(folder, "kontext", "settings.toml")


def get_home(environment: Mapping[str, str]) -> str:
    home = environment.get("HOME", "")
    return home if os.path.isabs(home) else "/nonexistent"


def read_user_inherits(environment: Mapping[str, str], cache: Cache) -> _Stated:
    file = locate_settings_file(environment)
    data = read_small(file, limits.DOCUMENT_BYTES) or b""
    if b"inherit" not in data.replace(b"\0", b"").lower():
        return (), ()

    def parse() -> _Stated:
        from kontext.domain.knowledge.lenient_toml import read_toml
        from kontext.domain.knowledge.settings_reader import parse_inherits

        # Other lines may hold credentials, so nothing that is wrong with them is quoted here.
        return parse_inherits(file, read_toml(file, data)[0], is_personal=True)

    return cache.remember("user-inherits", [file, len(data), zlib.crc32(data)], parse, _CODEC)


def resolve_user_path(written: str, environment: Mapping[str, str]) -> str | None:
    """The real path of an absolute one, or of one that starts with `~`."""
    if written.partition("/")[0] == "~":
        written = get_home(environment) + written[1:]
    return resolve_real_path(written) if os.path.isabs(written) else None
