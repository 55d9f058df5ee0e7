"""Secrets known by their name, in any syntax that gives a name a value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kontext.domain.secrets import continuations
from kontext.domain.secrets.continuations import WRAP
from kontext.domain.secrets.values import (
    Span,
    ValueContext,
    is_password,
    is_scrambled,
    is_token,
    reads_as_words,
)

_KEYWORD = r"pass|pw|secret|token|key|credential|auth|psk|sig|sess|密码|creds|_pat\b|\.sid\b"
_LONGEST_NAME = 60
_LONGEST_LEAD = 200  # of a line, up to the end of a name
_PASSWORD_WORD = (
    r".*pass(?:word|wd|phrase|wort)|(?:require|store|key|db|ssh)?pass|passcode"
    r"|(?:bind|root)?pwd?|psk|密码"
)
_TOKEN_WORD = r".*(?:secret|token|(?:api|access|private|app)key)(?:s|prod|dev)?|credentials?|creds"
_WEAK_WORD = r"keys?|auth|masterauth|sig|(?:j|php)?sess(?:ion)?id|session|sid|pat"
_SECRET_KEYS = r"api|access|secret|private|account|auth|signing|encryption|master"
# Before the keyword, these make it something that is no secret.
_HARMLESS_BEFORE = (
    r"public|pub|publishable|site|cache|idempotency|partition|sort|primary|foreign|row|object|host"
    r"|page|next|continuation|cursor|sync|dedup\w*|gpg|socket|routing|s3|hashed"
    r"|errors?|labels?|messages?|show|hide|forgot|is|has|use"
)
# After it, these make it a fact about a secret.
_HARMLESS_AFTER = (
    r"ids?|name|file|path|dir|url|uri|endpoint|arn|ref|env|var|type|kind|hash(?:ed)?|digest|sha"
    r"|fingerprint|prefix|suffix|header|field|label|hint|prompt|message|error|policy|pattern|re|regexp?"
    r"|format|address|version|expir\w*|at|stdin|public|pub|algorithm|method|provider|user(?:name)?"
    r"|mode|scheme|source|storage|store|backend|strategy|encoding|encryption|enabled|required|reset"
    r"|length|ttl|timeout|text|title|param|column|command|cmd|hasher|validator|strength"
)
# Before `pass`, these make it a round of some work.
_KINDS_OF_PASS = (
    r"first|second|third|fourth|last|final|initial|single|one|two|multi|per|each|every|pre|post"
    r"|early|late|forward|backward|render\w*|draw|shadow|depth|compute|compiler?|opt|optimi[sz]\w+"
    r"|analysis|transform\w*|lowering|codegen|pars\w+|lint|layout|cleanup|llvm|mir|ir|low|high|band"
)
_STAGE = r"prod(?:uction)?|stag(?:e|ing)|dev|qa|live|old|new|admin|root|value|default|\d+"

_QUOTE = r"(?:\\{0,7}+(?:[\"'`]|(?<=\\)(?:u00|x)2[27])|&(?:quot|#3[49]|#x2[27]);|%2[27])"
_NAME_END = rf"(?:\"\"|{_QUOTE}\]?|\[\d{{0,4}}\])?(?:\*\*)?"
_ASIDE = r"(?: (?:\([\w ]{1,30}+\)|(?:for|of) [\w@. -]{1,40}+)(?=:))?"  # `password (prod):`
_BLANK = r"[ \t]{0,40}+"
_BREAK = r"(?:\s|\\[nr]|# (?!value)[^\n]{0,80}+\n|[#>](?= )){0,80}+"
_TYPE = (
    r"(?:\??:[ \t]?(?:[\w&'<>\[\]|?., ]{1,40}+|\w{0,20}+\[[^\n]{1,80}?\] ?)"
    r"| (?i:(?:as )?string|text|varchar2?\(\d+\)) ?| \{ get;[a-z; ]{1,20}+\} )"
)
_INDICATOR = r"[|>][1-9+-]{0,2}+"  # of a YAML block scalar
_BLOCK = rf"(?:{_INDICATOR})?(?:[ \t]{{1,40}}+(?:#[^\n]{{0,80}}+)?)?\r?\n[ \t]{{1,40}}+"
_NO_KEY = r"(?=[^\s:]{1,4000}+(?:\s|$))"
# A string at the start of an indented line, unless it is the key of a mapping.
_NEXT_LINE = rf"{WRAP}(?<=[ \t])(?=[bruf@]?[\"'`](?![^\"'`\n]{{0,200}}+[\"'`] ?(?::|=>)))"
_OTHER_FIELDS = rf"(?:(?:type|description|scope|sensitive){_BLANK}[:=].{{1,120}}+{_BREAK}){{0,3}}+"
# A joint is what may stand between a name and its value. The first that fits is taken.
_JOINTS = {
    "pair": rf",?{_BREAK}(?:</\w{{1,9}}>{_BREAK}<(?:string|value)>"
    rf"|(?:\{{{_BREAK})?{_OTHER_FIELDS}{_QUOTE}?(?:Parameter)?(?:[Vv]alue|default){_QUOTE}?"
    rf"{_BLANK}[:=]{_BLANK}(?:(?=[|>]){_BLOCK}|{_BLOCK}{_NO_KEY}|{_NEXT_LINE})?)",
    "wrapped": rf"(?:{_TYPE}=|{_BLANK}(?:[:?]?=|=>|<-|:)){_BLANK}[(\\]?{_NEXT_LINE}",
    "typed": rf"{_TYPE}={_BLANK}(?=[\w(=*]{{0,30}}{_QUOTE}|(?<== )\w{{16}})",
    "block": rf"(?::{_BLANK}{_BLOCK}(?:- )?| ?= ?<<[-~]?[A-Z]{{1,9}}+\r?\n{_BLANK})"
    rf"{_NO_KEY}",
    "flag": rf"(?:\r?\n{_BLANK}- | \\\r?\n{_BLANK})(?!-)",  # its value is on the next line
    "shell": r"(?:=(?:\\\r?\n[ \t]{0,40}+)?(?![=> \t])|:-|%3[ADad])",
    "sign": rf"{_BLANK}(?:[:?]=|=>|<-|={{1,3}}|[:：](?!:))(?:\*\*)?{_BLANK}"
    rf"(?:[(\\]\r?\n{_BLANK})?",
    "element": r">(?:<!\[CDATA\[|(?=[^<>\s]{1,4000}+(?:>[^<>\s]{0,100}+){0,3}+</)"
    r"|(?=[ \t]{0,9}\r?\n))",
    "wrapped_argument": rf",{_NEXT_LINE}",
    "argument": rf"(?:, ?|\)?(?: |{WRAP})(?:or|\|\||\?\?)(?:{WRAP}| )|\({WRAP}|[({{])"
    rf"(?={_QUOTE})",
    "words": rf"(?: (?:is|was|to)(?: now)?:?|{_BLANK}[|–—]| -(?= ))?[ \t]{{1,40}}+",
}
_JOINT = _NAME_END + _ASIDE + "(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _JOINTS.items()) + ")"
_OPENING = (
    rf"(?:[A-Za-z][\w.:]{{0,30}}+\((?:{WRAP})?(?:default=)?|\[|\*(?=b))?[bruf@]?"
    rf"(?P<quote>\"\"\"|'''|\"\"(?=\w)|{_QUOTE})"
)
_CALL = r"([A-Za-z_@:$][\w.:>-]{0,60}+)(?:[(\[<]|\?\.)"
# A bare value ends at an escape, a tag, a link's address, or the next parameter of a list.
_BARE = (
    r"(?:[^\s\"'`,;&\\<\]，。]|\](?![(>]|\]>)|&(?![\w-]{1,40}+[=;])|<(?!/|br)"
    r"|[,;](?=[\w!#%^*]{1,40}+(?![\w =:(.])))"
)
_JUDGED = 80  # characters of a value; the rest is read only if these make it a secret
_VALUE_FIRST = (
    r"(?:- |\{\s{0,80}+\"?)value\"?: ?[\"']?([^\s\"',]{1,4000}+)[\"']?,?\s{0,80}+"
    r"\"?name\"?: ?[\"']?([\w.-]{1,60}+)"
)


class _Name(NamedTuple):
    is_password: bool
    shortest: int = 12  # of a token
    is_vague: bool = False  # it may well name something else


def find_named_values(text: str) -> Iterator[Span]:
    done = 0
    tail = re.compile(rf"[\w.-]{{0,{_LONGEST_NAME}}}+", re.ASCII)
    # A pattern that ignores case is several times slower. Only `İ` would grow when it is lowered.
    for keyword in re.finditer(_KEYWORD, text.replace("İ", "i").lower()):
        if keyword.start() < done or not (rest := tail.match(text, keyword.end())):
            continue
        done = rest.end()
        before = text[max(keyword.start() - _LONGEST_NAME, 0) : keyword.start()]
        lead = re.split(r"\\[nrt]|[^\w.-]", before, flags=re.ASCII)[-1]
        spelt, before = lead + text[keyword.start() : done], before.removesuffix(lead)
        name = _read_name(spelt, before)
        # The name is judged first, because the pattern of joints is slow to compile.
        joint = re.compile(_JOINT).match(text, done) if name else None
        if name and joint and (span := _find_secret_value(text, joint, name, before, spelt)):
            done = span[1]
            yield "password" if name.is_password else "secret", *span
    for found in re.finditer(_VALUE_FIRST, text) if "value" in text and "name" in text else ():
        if (name := _read_name(found[2], "")) and _is_secret(found[1], name, ValueContext.LITERAL):
            yield "password" if name.is_password else "secret", *found.span(1)


def _read_name(spelt: str, before: str) -> _Name | None:
    """What its last keyword, and the words around that, say about a name."""
    words = [w.lower() for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|密码", spelt)]
    for at in reversed(range(len(words))):
        word, after = words[at], words[at + 1 :]
        previous = words[at - 1] if at else "".join(re.findall(r"([a-z]+) $", before.lower()))
        is_secret_key = word == "key" and re.fullmatch(_SECRET_KEYS, previous)
        if re.fullmatch(_PASSWORD_WORD, word):
            is_plain = spelt.isupper() or all(re.fullmatch(_STAGE, each) for each in after)
            is_short = word in ("pass", "pw") and not spelt.isupper() and "_" not in spelt
            is_round = word == "pass" and re.fullmatch(_KINDS_OF_PASS, previous) is not None
            name = _Name(True, is_vague=not is_plain or is_short or is_round)
        elif re.fullmatch(_TOKEN_WORD, word) or is_secret_key:
            name = _Name(False)
        elif word == "signature" and before.endswith(("?", "&")):  # of a signed URL
            name = _Name(False, 20)
        elif re.fullmatch(_WEAK_WORD, word):
            # Unless it is a URL's parameter, a lone `key` is a map's, and a signature is public.
            is_plain = word == "sig" or words in (["key"], ["keys"], ["session"])
            if is_plain and not before.endswith(("?", "&")):
                return None
            name = _Name(False, 20, is_vague=True)
        else:
            continue
        is_harmless = (at and re.fullmatch(_HARMLESS_BEFORE, previous)) or previous == "public"
        return None if is_harmless or (after and re.fullmatch(_HARMLESS_AFTER, after[-1])) else name
    return None


def _find_secret_value(
    text: str, joint: re.Match[str], name: _Name, before: str, spelt: str
) -> tuple[int, int] | None:
    """Where the value after a joint is, if it is a secret."""
    start, kind = joint.end(), joint.lastgroup
    if kind == "flag" and not spelt.startswith("-"):
        return None
    # Of the strings in a list, only a call's first argument names the next.
    if kind == "wrapped_argument" and not re.search(r"\w\(\s*+[\"']\Z", before):
        return None
    if opening := re.compile(_OPENING).match(text, start):
        start, quote = opening.end(), opening["quote"]
        if opening[0] != quote and re.search(r"(?i)get|env|read|compile|[(\[]`", opening[0]):
            return None  # the text is the name of what is looked up
        closing = re.escape(quote)
        unit = rf"(?:(?!{closing})(?:\\.|[^\n]))"
    elif kind != "element" and _is_call(text, start):
        return None
    else:
        quote, unit = "", _BARE
    if kind == "words" and text.startswith("(", start):
        return None  # an aside
    closing = quote or ("</" if kind == "element" else "")
    if closing and (lines := continuations.match_enclosed_lines(text, start, closing)):
        words = lines[1].replace("\\", "").split()
        values = (words[0][:_JUDGED], "".join(words)[:_JUDGED])
        if any(_is_secret(value, name, ValueContext.CODE) for value in values):
            return lines.span(1)
    value = _read_value(f"{unit}{{0,{_JUDGED}}}+", text, start, quote)
    after = text[start + len(value) : start + len(value) + 1]
    context = _classify_context(kind, quote, before, spelt, after)
    may_be_joined = bool(quote) and kind in ("wrapped", "typed", "sign", "wrapped_argument")
    if not _is_secret(value, name, context):
        # The first of several joined strings may be too short to tell.
        if not may_be_joined:
            return None
        more = continuations.follow_strings(text, start + len(value), quote, 4)[1]
        if not (more and _is_secret((value + more)[:_JUDGED], name, ValueContext.PROSE)):
            return None
    end = start + len(_read_value(f"{unit}*+", text, start, quote))
    if quote:
        return start, continuations.follow_strings(text, end, quote)[0] if may_be_joined else end
    return start, _follow_bare_value(text, joint, end)


def _follow_bare_value(text: str, joint: re.Match[str], end: int) -> int:
    if block := re.search(rf"[:=] *+{_INDICATOR}[^\n]*+\n([ \t]++)\Z", joint[0]):
        return continuations.follow_block(text, end, block[1])
    if heredoc := re.search("<<[-~]?([A-Z]++)", joint[0]):
        return continuations.follow_heredoc(text, end, heredoc[1])
    line = text[max(joint.start() - _LONGEST_LEAD, 0) : joint.start()].rpartition("\n")[2]
    end = continuations.follow_backslashes(text, end, _BARE)
    return continuations.follow_indented_words(text, end, len(line) - len(line.lstrip(" \t-")))


def _is_call(text: str, start: int) -> bool:
    call = re.compile(_CALL).match(text, start)
    return call is not None and not is_scrambled(call[1])


def _read_value(pattern: str, text: str, start: int, quote: str) -> str:
    found = re.compile(pattern).match(text, start)
    value = found[0] if found else ""
    return value if quote else value.rstrip(".)]}")


def _classify_context(
    joint: str | None, quote: str, before: str, name: str, after: str
) -> ValueContext:
    if joint in ("pair", "element"):
        return ValueContext.LITERAL
    if joint in ("argument", "wrapped_argument"):
        return ValueContext.PROSE
    if joint == "words":
        is_sql = quote == "'" and name == "PASSWORD"
        return (
            ValueContext.LITERAL
            if is_sql
            else ValueContext.CODE
            if name.startswith("-")
            else ValueContext.PROSE
        )
    if quote:
        return ValueContext.CODE if quote == "`" else ValueContext.LITERAL
    is_argument = before.endswith(("(", ", ")) or after in (")", ",")
    is_code = is_argument or name.startswith(("self.", "this."))
    if joint == "shell" and (name.isupper() or not is_code):
        return ValueContext.LITERAL
    return ValueContext.PROSE if is_argument else ValueContext.CODE


def _is_secret(value: str, name: _Name, context: ValueContext) -> bool:
    if not name.is_password:
        # In prose, a commit's id is likelier than a key of just that length.
        is_commit = (
            context is ValueContext.PROSE and name.is_vague and re.fullmatch("[0-9a-f]{40}", value)
        )
        shortest = max(name.shortest, 16 * (context is ValueContext.PROSE))
        return not is_commit and is_token(value, shortest)
    if name.is_vague:
        return is_token(value, 8) and not any(map(reads_as_words, value.split("/")))
    return is_password(value, context)
