"""Secrets known by their place: in a URL, a header, a command or a file of credentials."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from kontext.domain.secrets.values import (
    Span,
    ValueContext,
    is_password,
    is_placeholder,
    is_scrambled,
    is_token,
    reads_as_words,
)

# People paste passwords unescaped, so one may hold `/` or `@`.
_URL = (
    r":\\?/\\?/(?P<user>[^\s:/\[\"]{0,100}+):(?![<{]|\$[{(])"
    r"(?P<password>[^\s@\"`]{1,200}+(?:@[^\s/@\"`,]{1,100}+(?=@)){0,3})"
    r"@(?P<host>[\w\[$<{][\w.-]{0,80})"
)
_SAMPLE_HOST = r"(?:.*\.)?example(?:\.\w+)?|localhost|127\.0\.0\.1|host(?:name)?|proxy"
_TOKEN_AS_USER = r"(?:://|-u [\"']?)([\w-]{20,200}+)(?:(?::|:x-oauth-basic)?@|:[\s\"'])"
_AUTHORIZATION = (
    r"(?i)(?:bearer(?:[ \t]{1,9}|\\t|%20)|authorization[\\\"'\]]{0,4}+ ?[:=,] ?[\\\"']{0,4}+"
    r"(?:(?!bearer)[a-z-]{3,12} )?)([\w.~+/=-]{16,}+)"
)
_ARGUMENT = r"(?:\"([^\"\n]{1,200}+)\"|'([^'\n]{1,200}+)'|([^\s\"'`-][^\s\"'`]{0,200}+))"
_START = r"(?:\b|(?<=\\[nrt]))"
_SAME_COMMAND = r"\b(?:[^\n|;]|(?<=\\)\n){0,300}?(?:\s|, ?[\"'])"
_USER = r"(?:-[a-zA-Z]{0,4}u|-U|-a|--user|--proxy-user|--auth)[ =]?[\"']?[^\s:\"']{0,100}+:(?!//)"
_WORD = r" [^\s|;&]{1,100}+"
_FIELD = r"\s++\S{1,100}+"  # of a netrc file
# Each key lists texts, one of which must be present. Most scans then never compile the pattern.
_PASSWORD_PLACES = {
    "curl|http |xh ": rf"{_START}(?:curl|http|xh){_SAME_COMMAND}{_USER}([^\s\"'`]{{1,200}}+)",
    "mysql|mariadb": rf"{_START}(?:mysql\w{{0,8}}|mariadb){_SAME_COMMAND}-p{_ARGUMENT}",
    "htpasswd": rf"htpasswd -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}}(?:{_WORD}){{2}} {_ARGUMENT}",
    "--password-stdin": rf"echo (?:-n )?{_ARGUMENT} ?\|[^\n|]{{0,200}}?--password-stdin",
    "gh secret": rf"gh secret set{_SAME_COMMAND}(?:-b|--body)[ =]{_ARGUMENT}",
    "sshpass": rf"sshpass -p ?{_ARGUMENT}",
    " login|mongo": rf"(?:\w login|{_START}mongo\w{{0,8}}){_SAME_COMMAND}-p[ =]{_ARGUMENT}",
    "redis-cli": rf"redis-cli{_SAME_COMMAND}-a {_ARGUMENT}",
    "sqlcmd|mosquitto_": rf"(?:sqlcmd|mosquitto_.ub){_SAME_COMMAND}-P ?{_ARGUMENT}",
    "ldap": rf"{_START}ldap[a-z]{{3,8}}{_SAME_COMMAND}-w {_ARGUMENT}",
    "twine ": rf"twine upload{_SAME_COMMAND}-p {_ARGUMENT}",
    "zip ": rf"{_START}(?:un)?zip{_SAME_COMMAND}-P {_ARGUMENT}",
    "7z|rar ": rf"{_START}(?:7z[az]?|(?:un)?rar){_SAME_COMMAND}-p{_ARGUMENT}",
    "snmp": rf"{_START}snmp[a-z]{{3,8}}{_SAME_COMMAND}-[cAX] {_ARGUMENT}",
    "smbclient": rf"smbclient{_SAME_COMMAND}-U ?[\"']?[^\s%]{{1,100}}+%([^\s\"'`]{{1,200}}+)",
    "chpasswd": r"echo [\"']?[\w.-]{1,60}+:([^\s\"'|]{1,200}+)[\"']? ?\| ?(?:sudo )?chpasswd",
    "ssh-keygen": rf"ssh-keygen{_SAME_COMMAND}-[NP] {_ARGUMENT}",
    "openssl ": rf"openssl (?:enc|aes){_SAME_COMMAND}-[kK] {_ARGUMENT}",
    "rabbitmqctl": rf"rabbitmqctl (?:add_user|change_password){_WORD} {_ARGUMENT}",
    "sqlplus": r"sqlplus (?:-\w )?\w{1,60}+/([^\s@]{1,200}+)",
    "vault login": r"vault login ([\w.-]{20,200}+)",
    "-SecureString": rf"ConvertTo-SecureString (?:-String )?{_ARGUMENT}",
    "IDENTIFIED|identified": r"(?:IDENTIFIED (?:WITH \w{1,40} )?BY|identified by(?= '.{1,99}';))"
    r"\s{1,80}+'([^'\n]{1,200}+)'",
    # In the middle of a sentence, only a host's full name tells netrc from prose.
    "login|machine": rf"{_START}(?:(?<![A-Za-z] )(?:machine{_FIELD}|default)\s++login{_FIELD}"
    rf"|machine\s++[\w-]{{1,60}}+\.\S{{1,100}}+(?:\s++login{_FIELD})?)(?:\s++account{_FIELD})?\s++"
    r"password\s++(?!machine\s|login\s|default\s)(?:\"([^\"\n]{1,200}+)\"|((?:(?!\\n)\S){1,200}+))",
    "auth|Auth|Credential|login(|getConnection(": r"(?:(?:auth ?= ?|Auth|Credentials?|login)\("
    r"|getConnection\(\s{0,80}+[^,\n]{1,200}+,)\s{0,80}+"
    r"[\"'][^\"'\n]{1,80}+[\"'],\s{0,80}+[\"']([^\"'\n]{1,200}+)[\"'],?\s{0,80}+\)",
    "@tcp(": r"\w:([^\s:@]{1,200}+)@tcp\(",
    "jdbc:oracle": r"jdbc:oracle:\w{3,4}:\w{1,60}/([^\s@]{1,200}+)@",
    ":543|:643|:*:": r"(?m)^[ \t]{0,20}+[\w.*-]{1,100}+:(?:[56]43\d|\*)"
    r"(?::[\w*-]{1,64}+){2}:(\S{1,200}+)$",
}  # fmt: skip
_CONTINUATION = r"([ \t]?)\\\r?\n([ \t]*+)"


def find_in_urls(text: str) -> Iterator[Span]:
    for found in re.finditer(_URL, text) if "@" in text else ():
        if _is_url_password(*found.group("user", "password", "host")):
            yield "url-password", *found.span("password")
    for found in re.finditer(_TOKEN_AS_USER, text) if "://" in text or "-u " in text else ():
        if is_token(found[1]):
            yield "url-password", *found.span(1)
    lowered = text.lower()
    has_header = "bearer" in lowered or "author" in lowered
    for found in re.finditer(_AUTHORIZATION, text) if has_header else ():
        if is_token(found[1]):
            yield "authorization", *found.span(1)


def _is_url_password(user: str, password: str, host: str) -> bool:
    if len(password) < 5 or password == user or "://" in password or is_placeholder(password):
        return False
    if port := re.match(r"\d{1,5}[/?#)',]", password):  # `host:8080/users/@me`
        return password[port.end() :].isalnum() and is_scrambled(password[port.end() :])
    is_sample = re.fullmatch(_SAMPLE_HOST, host) or user in ("user", "username") or "/" in password
    return not (is_sample and reads_as_words(password))


def find_in_commands(text: str) -> Iterator[Span]:
    for signs, pattern in _PASSWORD_PLACES.items():
        if any(sign in text for sign in signs.split("|")):
            for found in re.finditer(pattern, text):
                group = found.lastindex or 1
                if is_password(found[group], ValueContext.LITERAL):
                    yield "password", *found.span(group)


def find_in_continued_lines(text: str) -> Iterator[Span]:
    """A backslash may break a command anywhere, so the rules also see its lines joined."""
    if "\\\n" not in text and "\\\r\n" not in text:
        return
    pieces, position, length = [], 0, 0
    starts, shifts = [0], [0]  # from each start in the joined text, how far the original is ahead
    for found in re.finditer(_CONTINUATION, text):
        pieces.append(text[position : found.start()] + " " * bool(found[1] or found[2]))
        position, length = found.end(), length + len(pieces[-1])
        starts.append(length)
        shifts.append(position - length)
    joined = "".join(pieces) + text[position:]
    for rule, start, end in (*find_in_urls(joined), *find_in_commands(joined)):
        first, last = (shifts[bisect_right(starts, at) - 1] for at in (start, end - 1))
        yield rule, start + first, end + last
