"""Finding credentials in text, and taking them out.

Every pattern is bounded or possessive, so that a scan takes time in proportion to the text.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Formats that are secret wherever they stand.
_FORMATS = {
    "github-token": r"gh[pousr]_[A-Za-z0-9]{36,}+|github_pat_\w{40,}+",
    "gitlab-token": r"gl(?:pat|ptt|rt|dt|cbt|soat)-[\w-]{20,}+",
    "aws-access-key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "google-key": r"AIza[\w-]{35,}+|GOCSPX-[\w-]{24,}+|ya29\.[\w.-]{30,}+",
    "slack-token": r"(?:xox[abeprs]|xapp)-\d[\w-]{15,}+",
    "slack-webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{30,}+",
    "discord-webhook": r"discord(?:app)?\.com/api/webhooks/\d++/[\w-]{40,}+",
    "stripe-key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+|whsec_[A-Za-z0-9+/]{24,}+",
    "anthropic-key": r"sk-ant-[\w-]{24,}+",
    "openai-key": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{24,}+|sk-[A-Za-z0-9]{32,}+",
    "npm-token": r"npm_[A-Za-z0-9]{36,}+",
    "pypi-token": r"pypi-Ag[\w-]{48,}+",
    "rubygems-key": r"rubygems_[a-f0-9]{48}",
    "docker-token": r"dckr_(?:pat|oat)_[\w-]{24,}+",
    "huggingface-token": r"hf_[A-Za-z0-9]{34,}+",
    "sendgrid-key": r"SG\.[\w-]{22}\.[\w-]{40,}+",
    "twilio-key": r"SK[a-f0-9]{32}(?!\w)",
    "mailchimp-key": r"[a-f0-9]{32}-us\d\d?(?!\w)",
    "shopify-token": r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    "digitalocean-token": r"do[opr]_v1_[a-f0-9]{64}",
    "databricks-token": r"dapi[a-f0-9]{32}",
    "vault-token": r"hv[sbr]\.[\w-]{24,}+",
    "grafana-token": r"gl(?:sa|c)_[\w+/=]{32,}+",
    "linear-key": r"lin_api_[A-Za-z0-9]{40}",
    "atlassian-token": r"ATATT3[\w=-]{40,}+",
    "groq-key": r"gsk_[A-Za-z0-9]{48,}+",
    "telegram-token": r"\d{8,10}:AA[\w-]{33}",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "jwt": r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{10,}+",
}
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = (
    rf"-----BEGIN {_KEY_LABEL}"
    r"(?:(?:[\s>\"',]|\\[nr])*+(?:[A-Za-z-]{4,12}: [^\n\\-]{1,80}+(?:-[\w,]{1,60}+){0,4}+))*+"
    r"(?:(?:[\s>\"',]|\\[nr])*+[A-Za-z0-9+/=]{16,}+)++"
    rf"(?:[\s\w+/=>\"',\\]*+-----END {_KEY_LABEL})?"
)
_URL_PASSWORD = r"://[^\s:/@]{0,100}+:([^\s/@]{1,200}+(?:@[^\s/@]{1,100}+(?=@))?)@[\w\[]"
_AUTHORIZATION = (
    r"(?:(?i:bearer)|(?i:authorization)[\"']?: ?[\"']?(?i:basic|token)) ([\w.~+/=-]{16,}+)"
)
_ASSIGNMENT = (
    r"(?i:(?P<password>pass(?:word|wd|phrase)|[_.]pass|(?<![a-z$])pwd)|secret(?:[_-]?key[_-]base)?"
    r"|token|(?:api|access|secret|private|account|auth|signing|encryption|master)[_ -]?key)"
    r"(?:[\"']\]?|\*\*|`)?[ \t]{0,20}+(?P<sign>:=|=>|[:=])(?:\*\*)?(?P<gap>[ \t]{0,20}+)"
    r"(?:\"(?P<double>[^\"\n]++)\"|'(?P<single>[^'\n]++)'|`(?P<code>[^`\n]++)`"
    # A bare value is no call or lookup, and ends where a URL's next parameter begins.
    r"|(?![A-Za-z_@:][\w.:>-]{0,60}+[(\[])(?P<bare>(?:[^\s\"'`,;&]|&(?!\w{1,40}+=))++))"
)
_PLACEHOLDER = (
    r"(?i)^(?:[<\[{(%*]|~/|/[a-z._-]++/|\$\(|\$[a-z_][\w.:]*+$)|\$\{|\{\{|\.\.\.|…|\*\*\*|x{5}|•|example|placeholder|redacted"
    r"|change_?-?(?:me|it)|dummy|(?<![a-z])(?:your|my|fake|todo|tbd|here)(?![a-z0-9])"
    r"|^(?:pass(?:word|wd)?|pwd?|secret|token|none|null|true|false|string|required|optional)$"
)
# A name or an address says where a secret is kept, and is not one.
_CODE = (
    r"[A-Za-z_]++(?:[.:/-]++[A-Za-z_]++)++\d{0,3}|[a-z]++://.*|arn:.*"
    r"|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++|[a-z]++\d{0,3}(?:[_./-][a-z]++\d{0,3})++|\.{1,2}/.*"
    r"|(?i:argon2|bcrypt|scrypt|pbkdf2|sha-?\d|aes-?\d|[hre]s(?:256|384|512)|ed25519|base64)[\w-]*+"
)
_ROUNDS = 8


class Secret(NamedTuple):
    rule: str
    line: int  # counted from 1
    start: int
    end: int


def find_secrets(text: str, allowed: Sequence[str] = ()) -> list[Secret]:
    """The secrets in order. An `allowed` item is a secret's whole text, with `*` for any part."""
    found: list[Secret] = []
    line, counted_to, covered_to = 1, 0, 0
    # Of two rules that begin at one place, the longer wins, and then the more specific.
    for rule, start, end in sorted(_candidates(text), key=lambda each: (each[1], -each[2])):
        if end <= covered_to:
            continue
        start, covered_to = max(start, covered_to), end
        if not any(_is_spelt_by(text[start:end], item) for item in allowed):
            line, counted_to = line + text.count("\n", counted_to, start), start
            found.append(Secret(rule, line, start, end))
    return found


def redact(text: str, allowed: Sequence[str] = ()) -> tuple[str, int]:
    """The text with each secret replaced by the name of its rule, and how many there were."""
    count = 0
    # Taking one secret out can lay bare another that was glued to it.
    for _ in range(_ROUNDS):
        secrets = find_secrets(text, allowed)
        if not secrets:
            break
        pieces, position = [], 0
        for secret in secrets:
            pieces += [text[position : secret.start], f"[redacted: {secret.rule}]"]
            position = secret.end
        text, count = "".join(pieces) + text[position:], count + len(secrets)
    return text, count


def _candidates(text: str) -> Iterator[tuple[str, int, int]]:
    formats = "|".join(f"({pattern})" for pattern in _FORMATS.values())
    rules = list(_FORMATS)
    for found in re.finditer(rf"(?<![A-Za-z0-9])(?:{formats})", text, re.ASCII):
        if not re.search(r"(?i)x{8}|0{16}|example|your[_-]", found[0]):
            yield rules[(found.lastindex or 1) - 1], *found.span()
    if "PRIVATE KEY" in text:
        yield from (("private-key", *found.span()) for found in re.finditer(_PRIVATE_KEY, text))
    for found in re.finditer(_URL_PASSWORD, text):
        if not re.search(_PLACEHOLDER, found[1]):
            yield "url-password", *found.span(1)
    for found in re.finditer(_AUTHORIZATION, text):
        if _looks_random(found[1]) and not _stands_for_one(found[1]):
            yield "authorization", *found.span(1)
    yield from _assignments(text)


def _assignments(text: str) -> Iterator[tuple[str, int, int]]:
    for found in re.finditer(_ASSIGNMENT, text):
        group = found.lastgroup or "bare"
        value = found[group].rstrip(".)]}") if group == "bare" else found[group]
        is_shell_style = group == "bare" and found["sign"] + found["gap"] == "="
        is_literal = group in ("double", "single") or is_shell_style
        if _is_secret(value, is_password=bool(found["password"]), is_literal=is_literal):
            start = found.start(group)
            yield "password" if found["password"] else "secret", start, start + len(value)


def _is_secret(value: str, *, is_password: bool, is_literal: bool) -> bool:
    if len(value) < (6 if is_password else 12) or _stands_for_one(value):
        return False
    if is_password and is_literal:
        return "password" not in value.lower() or _looks_random(value)
    return " " not in value and _looks_random(value)


def _stands_for_one(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value) or re.fullmatch(_CODE, value) or len(set(value)) < 3)


def _looks_random(value: str) -> bool:
    """Whether this is unlike a word: digits among its letters, or ever-changing case."""
    if re.search(r"[A-Za-z]", value) and re.search(r"[0-9!#%^@]", value):
        return value.isascii()
    return len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) >= 16


def _is_spelt_by(secret: str, pattern: str) -> bool:
    if "*" not in pattern:
        return secret == pattern
    first, *middle, last = pattern.split("*")
    position = len(first)
    for piece in middle:
        position = secret.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return secret.startswith(first) and secret[position:].endswith(last)
