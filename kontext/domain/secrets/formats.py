"""Secrets that show what they are, wherever they stand: tokens with a prefix, and private keys."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from functools import cache

from kontext.domain.secrets.values import Span, is_token

_FORMATS = {
    "github-token": r"gh[pousr]_[A-Za-z0-9]{36,}+|github_pat_\w{40,}+",
    "gitlab-token": r"(?:gl(?:pat|ptt|rt|dt|cbt|soat|ft|imt|agent|oas)-|GR1348941)[\w-]{20,}+",
    "aws-access-key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "google-key": r"AIza[\w-]{35,}+|GOCSPX-[\w-]{24,}+|ya29\.[\w.-]{30,}+",
    "slack-token": r"(?:xox[abceoprs]|xapp)-\d[\w-]{15,}+",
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
    "discord-token": r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}+",
    "artifactory-key": r"AKCp[A-Za-z0-9]{60,}+|cmVmdGtu[A-Za-z0-9]{50,}+",
    "square-token": r"sq0(?:csp|atp)-[\w-]{22,}+",
    "mailgun-key": r"key-[a-f0-9]{32}(?!\w)",
    "sentry-token": r"sntry[su]_[\w+/=]{40,}+",
    "tailscale-key": r"tskey-[a-z]{3,8}-[\w-]{24,}+",
    "doppler-token": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}+",
    "postman-key": r"PMAK-[a-f0-9]{24}-[a-f0-9]{34}",
    "terraform-token": r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}+",
    "jwt": r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{10,}+",
}
# A token may follow an escape that ends in a letter or a digit: `\n`, `%3D`, a terminal's colour.
_START = (
    r"(?:(?<![A-Za-z0-9])|(?<=[\\`][abefnrtv0])|(?<=%\w\w)|(?<=%25\w\w)|(?<==3D)"
    r"|(?<=\\[x0]\w\w)|(?<=\\u\w{4})|(?<=\[[mK])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
)
_LONG_WORD = r"[\w./:+=-]{20}"  # Every token begins with such a run, and lies within it.
_KEY_LINE = r"---- ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# Between a key's lines may stand escapes, quotes, line numbers, and a comment's or a diff's marks.
_GAP = r"(?:\\++[nr]|<br ?/?>|&#\w{2,3};|(?i:rem|dnl) |\d{1,6}+[:|\t ]|[^A-Za-z0-9])"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,80}+"
_KEY_BODY = (
    rf"(?:{_GAP}{{0,80}}+(?:{_HEADER}|([A-Za-z0-9+/=]{{16,}}+)))++"
    r"(?:\n\W{0,20}+[A-Za-z0-9+/]{1,15}+=*+$)?"
)
_PUTTY_KEY = r"Private-Lines: \d++\s++((?:[A-Za-z0-9+/=]{16,}+\s*+)*[A-Za-z0-9+/=]{16,}+)"
_JSON_WEB_KEY = r"\"(?:[dpqk]|d[pq]|qi)\\?\": ?\\?\"([\w-]{40,}+)"
_ENCODED_PEM = r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{50,}+=*+"  # `-----BEGIN` in base64


def find_tokens(text: str) -> Iterator[Span]:
    # Few words are as long as a token, and seeing that first saves trying each format on the rest.
    for word in re.finditer(rf"{_LONG_WORD}[\w./:+=-]*+", text, re.ASCII):
        for found in _compile_formats().finditer(text, *word.span()):
            if not re.search(r"(?i)x{8}|(.)\1{15}|example|your[_-]", found[0]):
                yield list(_FORMATS)[(found.lastindex or 1) - 1], *found.span()


@cache
def _compile_formats() -> re.Pattern[str]:
    formats = "|".join(f"({pattern})" for pattern in _FORMATS.values())
    return re.compile(rf"(?={_LONG_WORD}){_START}(?:{formats})", re.ASCII)


def find_private_keys(text: str) -> Iterator[Span]:
    marks = list(re.finditer(_KEY_LINE, text)) if "PRIVATE KEY" in text else []
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if mark[1] == "BEGIN" and (end := _find_end_of_key(text, mark, following)):
            yield "private-key", mark.start() - text.endswith("-", 0, mark.start()), end
    if "Private-Lines: " in text:
        yield from (("private-key", *found.span(1)) for found in re.finditer(_PUTTY_KEY, text))
    if '"kty' in text:
        yield from (("private-key", *found.span(1)) for found in re.finditer(_JSON_WEB_KEY, text))
    for found in re.finditer(_ENCODED_PEM, text) if "LS0tLS1CRUdJTi" in text else ():
        if b"PRIVATE KEY" in a2b_base64(found[0][:64]):
            yield "private-key", *found.span()


def _find_end_of_key(
    text: str, begin: re.Match[str], following: re.Match[str] | None
) -> int | None:
    """Find where a private key ends. One that was cut short ends with its last line."""
    body = text[begin.end() : following.start() if following else None]
    lines = re.match(_KEY_BODY, body, re.MULTILINE)
    has_lines = lines is not None and lines[1] is not None
    if following and following[1] == "END":
        runs = re.findall(r"[A-Za-z0-9+/]{40,}+", body)
        if has_lines or any(is_token(run) and not run.islower() for run in runs):
            return following.end()
    return begin.end() + lines.end() if lines and has_lines else None
