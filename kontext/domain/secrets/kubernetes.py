"""The values of a Kubernetes Secret, in YAML or JSON, which are secrets whatever their names.

Only what is plainly something else is let through: a word, an address, a placeholder, a
certificate.
"""

import re
from binascii import a2b_base64
from collections.abc import Iterator

from kontext.domain.secrets.values import Span, ValueContext, is_password, is_token

_KIND = r"\bkind\\?[\"']?[ \t]{0,9}+:[ \t]{0,9}+\\?[\"']?Secret\b"
_DOCUMENT = r"(?:(?!\n(?:---|[ \t]{0,20}+(?:```|- (?:apiVersion|kind):)))[\s\S])++"
_DATA = r"\b(?:data|stringData)\\?[\"']?[ \t]{0,9}+:[ \t]{0,9}+"
_IN_BRACES = r"\{(?:\\.|\"(?:\\.|[^\"\\\n])*+\"?|[^{}])*+"
_INDENTED = (
    r"(?:#.{0,200}+)?\r?\n(?:[ \t]*+(?:#.*+)?\r?\n){0,20}+"
    r"(?P<indent>[ \t]{1,40}+)\S.*+(?:\n(?:(?P=indent).*+|[ \t]*+(?:#.*+)?\r?$))*+"
)
_PAIR = r"(?<![\w.-])([\w.-]++)\\?[\"']?\s{0,9}+:\s{0,80}+\\?[\"']?([^\s\"'\\,{}]++)"
_LINE = (
    r"(?m)^([ \t]++)(?!#)(?:[\"']?([\w.-]++)[\"']?(?::(?!\S)|[ \t]?=(?!=*+\r?$))[ \t]*+)?"
    r"(?:!!\w++ )?[\"']?([^\s\"']*+)[\"']?(?:[ \t]++#.*+)?[ \t]*+\r?$"
)
_PUBLIC = (".crt", ".pub")


def holds_kubernetes_secret(text: str) -> bool:
    return "Secret" in text and "kind" in text and re.search(_KIND, text) is not None


def find_in_manifests(text: str) -> Iterator[Span]:
    for document in re.finditer(_DOCUMENT, text) if holds_kubernetes_secret(text) else ():
        if holds_kubernetes_secret(document[0]):
            sections = re.compile(f"{_DATA}(?:{_IN_BRACES}|{_INDENTED})", re.MULTILINE)
            for data in sections.finditer(text, *document.span()):
                find = _find_in_lines if data["indent"] else _find_in_braces
                yield from (("secret", *span) for span in find(text, data))


def _find_in_braces(text: str, data: re.Match[str]) -> Iterator[tuple[int, int]]:
    for pair in re.compile(_PAIR).finditer(text, text.index("{", data.start()), data.end()):
        if not pair[1].endswith(_PUBLIC) and _is_secret(pair[2]):
            yield pair.span(2)


def _find_in_lines(text: str, data: re.Match[str]) -> Iterator[tuple[int, int]]:
    """A value may be a block, of a wrapped key or of a whole file of settings."""
    is_public, last_end = False, None
    for line in re.compile(_LINE).finditer(text, data.start("indent"), data.end()):
        indent, key, value = line.groups()
        if key and indent == data["indent"]:
            is_public = key.endswith(_PUBLIC)
        # The last line of a wrapped value may be too short to be judged.
        goes_on = not key and last_end == line.start() - 1 and value.strip("=").isalnum()
        if not is_public and (goes_on or _is_secret(value)):
            last_end = line.end()
            yield line.span(3)


def _is_secret(value: str) -> bool:
    """A short value in base64 may be a user's or a host's name, so it is judged decoded."""
    if len(value) < 20 and len(value) % 4 == 0 and re.fullmatch("[A-Za-z0-9+/]++={0,2}", value):
        plain = a2b_base64(f"{value}==").decode("latin-1").removesuffix("\n")
        value = plain if plain.isascii() and plain.isprintable() else value
    has_sign = re.search("[!#%^@]", value) is not None
    return is_token(value, 8) or (has_sign and is_password(value, ValueContext.PROSE))
