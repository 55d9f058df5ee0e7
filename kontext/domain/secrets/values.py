"""Whether a value that stands where a secret could is one, or is code, prose or a placeholder."""

import re
from binascii import a2b_base64
from enum import Enum, auto

Span = tuple[str, int, int]  # a rule's name, a start and an end


class ValueContext(Enum):
    """What else, besides a secret, may stand where a value was found."""

    LITERAL = auto()  # only a placeholder or a message
    CODE = auto()  # also a variable or a type
    PROSE = auto()  # any word


_PLACEHOLDER = (
    # A slot in a template, a variable, a path, a YAML tag, or what is already hashed or encrypted.
    r"^(?:<[\w -]++(?:>|$)|\[[\w: -]++(?:\]|$)|\{[\w.\[\] ]*+(?:\}|$)|\([a-z ]++(?:\)|$)|__\w+__$"
    r"|%(?:env)?\([\w:]+\)|%\w+%|\$\(|~/|/[a-z._-]++/|![a-z]++$"
    r"|\$(?:2[aby]|argon2\w*|[156y])\$|ENC[\[(])"
    r"|[$#]\{|\{\{|<%|(?:\\u\w{4}){2}"
    # What is masked or made up.
    r"|\.\.\.|…|\*\*\*|x{5}|•|example|placeholder|redacted|change_?-?(?:me|it)|dummy"
    r"|abcdef[g0-9]|12345678|0{8}"
)
_PLACEHOLDER_WORDS = r"your|my|fake|todo|tbd|here|test|sample|some|replace|mock|demo|xxx+|foo|bar"
# What documents and local set-ups use for a password, and what forms say about one.
_STOCK = (
    r"@?(?:(?:super|top|dev|test|my|db|new|old|user|admin|root|app|strong|secure|wrong)?[_-]?"
    r"(?:pass(?:word|wort|wd|phrase)?|pwd?|secret|token)|none|null|true|false|string|required"
    r"|optional|undefined|invalid|missing|hashed|hidden|masked|encrypted|default|postgres|mysql"
    r"|admin|root|guest|minioadmin|tiger|include|prompt|plaintext|cleartext|confirm|kennwort"
    r"|enabled|disabled|always|(?:required|nullable|sometimes)\|[\w|:,]++)(?:\d|123)?[:?.]?"
)
# A name or an address says where a secret is kept, and is not one.
_ADDRESS = (
    r"[a-z]++://.*|arn:.*|\.{1,2}/.*|\d{4}-\d\d-\d\d.*|[\w.+-]++@[a-z-]++(?:\.[a-z]++)++"
    r"|(?i:argon2|bcrypt|scrypt|pbkdf2|sha-?\d|aes-?\d|[hre]s(?:256|384|512)|ed25519|base64)[\w-]*+"
    r"|(?:[\w.-]++/)++[\w-]++\.[a-z]{1,4}|(?:bytes|u?int|varchar|utf-?)\d\w{0,4}"
)
_COMPOUND = r"[&*$@:!]?\w++(?:(?:[.:/-]|->|\?\.)++\w++)++!?|[&*$@:!]?[^\W_]*+_\w++|\$\w++"
_WORD = r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]+(?=[A-Z][a-z])"
_NUMERONYM = r"(?i)(?<![a-z0-9])(?:k[38]s|i18n|l10n|[ao]11y|e2e|b2[bc]|p2p)(?![a-z0-9])"
_SENTENCE_WORDS = r"(?i)\b(?:pass\w*|is|are|be|not|no|the|an?|to|too|of|or|at|in|must|from|for)\b"


def is_password(value: str, context: ValueContext) -> bool:
    if len(value) < 6 or is_placeholder(value):
        return False
    if " " in value:
        return context is ValueContext.LITERAL and _is_passphrase(value)
    if not value.isascii():
        return _has_digit_or_sign(value) and value[0].isascii() and value[0].isalpha()
    if not reads_as_words(value):
        return context is ValueContext.LITERAL or _is_mixed(value) or len(value) >= 12
    if context is ValueContext.LITERAL:
        return "password" not in value.lower() or _has_digit_or_sign(value)
    # `Summer2024!` is one, while `hashed2` and `newPassword1` are variables.
    is_variable = re.search(r"(?i)pass|pw|hash|secret|plain|input|str|^\d", value)
    sign = r"[!#%^@]|\d$" if context is ValueContext.CODE else r"[!#%^@]|\d\d$"
    return not is_variable and re.search(sign, value) is not None


def is_token(value: str, shortest: int = 12) -> bool:
    """Tokens are made by machines, so they never read as words."""
    if len(value) < shortest or not re.fullmatch(r"[!-~]++", value) or is_placeholder(value):
        return False
    if len(value) < 24 and re.search(r"(?i)secret|token|passw", value):
        return False
    is_long_run = re.fullmatch(r"[a-z]{24,}+|[A-Z]{24,}+", value) is not None
    return (_is_mixed(value) or is_long_run) and not reads_as_words(value)


def is_scrambled(name: str) -> bool:
    """Whether no programmer would have chosen this name."""
    is_one_case = name in (name.lower(), name.upper())
    return name.isalnum() and len(name) > 4 and not is_one_case and not reads_as_words(name)


def is_placeholder(value: str) -> bool:
    if len(set(value)) < 3 or re.search(_PLACEHOLDER, value, re.IGNORECASE):
        return True
    if re.fullmatch(_STOCK, value, re.IGNORECASE) or re.fullmatch(_ADDRESS, value):
        return True
    if re.fullmatch(r"\$[A-Z_][A-Z0-9_]*+(?:\}.*)?|[A-Z]++\d?(?:_[A-Z0-9]++)++", value):
        return True
    if not reads_as_words(value):
        return _is_encoded_sample(value)
    words = re.findall(_WORD, value)
    is_named = any(re.fullmatch(_PLACEHOLDER_WORDS, word.lower()) for word in words)
    return is_named or re.fullmatch(_COMPOUND, value) is not None


def reads_as_words(value: str) -> bool:
    """Whether most of it is words that can be spoken. Random text breaks into short scraps."""
    if re.search(r"[0-9a-f]{12}", value) and re.search(r"(?:\d[a-f]++){2}|\d\d[a-f]", value):
        return False
    value = re.sub(_NUMERONYM, "word", value)
    words = re.findall(_WORD, value)
    spoken = [word for word in words if len(word) > 2 and _can_be_spoken(word.lower())]
    # Parts that stand alone may be short, as in `db.v2` and `x86_64`.
    parts = re.split(r"[_./:-]", value)
    if len(parts) > 1 and all(re.fullmatch(r"\W?(?:[a-z]{0,6}|[A-Z]{1,6})\d*+", p) for p in parts):
        return bool(spoken) or len(value) < 12
    scraps = len(words) - len(spoken) + len(re.findall(r"\d++(?=[A-Za-z])", value))
    letters = sum(map(len, words))
    return scraps <= len(spoken) and sum(map(len, spoken)) >= 0.7 * letters > 0


def _is_encoded_sample(value: str) -> bool:
    """Samples of Kubernetes secrets have a stock password or a placeholder in base64."""
    data = value.rstrip("=")
    if len(data) % 4 == 1 or not re.fullmatch(r"[A-Za-z0-9+/]{6,40}+", data):
        return False
    plain = a2b_base64(f"{data}==").decode("latin-1").strip()
    made_up = rf"(?:[a-z]++[_-])*(?:{_PLACEHOLDER_WORDS})(?:[_-][a-z]++)*+(?:[_-]?\d{{1,3}})?"
    return re.fullmatch(f"{_STOCK}|hunter2|changeme|{made_up}", plain, re.IGNORECASE) is not None


def _can_be_spoken(word: str) -> bool:
    vowels = len(re.findall("[aeiouy]", word))
    return vowels * 6 >= len(word) and not re.search(r"[^aeiouy]{6}|q[^ul]|[jvz][^aeiouy]", word)


def _has_digit_or_sign(value: str) -> bool:
    return re.search(r"[0-9!#%^@]", value) is not None


def _is_mixed(value: str) -> bool:
    """Whether it has digits or signs among its letters, or changes case repeatedly."""
    if re.search(r"[A-Za-z]", value) and _has_digit_or_sign(value):
        return True
    return len(re.findall(r"[a-z][A-Z]", value)) >= 2


def _is_passphrase(value: str) -> bool:
    """Whether text with spaces is a passphrase, and not a message such as `Too short`."""
    words = value.split()
    if not value.isascii() or re.search(_SENTENCE_WORDS, value):
        return False
    if len(words) >= 4 and re.fullmatch(r"[a-z ]++", value):
        return True
    return any(len(word) > 4 and _is_mixed(word) and not reads_as_words(word) for word in words)
