"""What a commit's message says of it: a backport, a bot's, a revert, a reformat, an explanation."""

import re

_LONGEST_READ = 20_000
_LONGEST_SUBJECT = 400
_FILES_OF_A_SWEEP = 10

_BRANCH = r"(?:v?\d++(?:\.[\dx]++)++|(?:release|stable|maint|branch)[-/ ]v?\d[\w.-]*+)"
_COPY_MARK = re.compile(
    rf"^(?:\[?PR #\d++/\w++ (?:back|forward)port\] *+|[\[(]{_BRANCH}[\])]:? *+"
    r"|\[[^\]]{0,40}(?:backport|cherry.?pick)[^\]]{0,40}\]:? *+"
    r"|(?:backport|cherry.?pick)(?: [^:]{1,40})?: *+)++"
    r"| *+\((?:backport|cherry.?pick)[^()]{0,40}\)",
    re.IGNORECASE,
)
_PULL_NUMBERS = re.compile(r"(?:\.? ?\((?:PR )?#\d++\))++$")
_SOURCE_COMMIT = re.compile(
    r"(?:\(cherry.picked from commit |PR #\d++/(?=\w++ (?:back|forward)port)"
    r"|backport of PR #\d++ as merged into \S++\s++\("
    r"|^\[ Upstream commit |^commit (?=\w++ upstream))([0-9a-f]{7,64})",
    re.MULTILINE,
)
_SOURCE_HINTS = ("picked from commit ", "PR #", "[ Upstream commit ", " upstream")
_SOURCE_PULL = re.compile(
    r"(?:^\[?PR (?=#\d++/\w++ (?:back|forward)port)"
    r"|(?:^|[(\[]|\bis an? (?:\w++ )?)(?:backport|cherry.?pick)(?: of)?"
    r"(?: PR| pull request)? )#(\d++)(?=[/)\]:.,]| as | to | into | on | done |$)",
    re.IGNORECASE | re.MULTILINE,
)
_BOT = re.compile(r"\[bot\]|[-_ .]bot$|^(?:dependabot|renovate|github.actions|greenkeeper)", re.I)
_CODING_AGENT = re.compile(r"copilot|claude|codex|cursor|devin|jules", re.IGNORECASE)
_REVERT = re.compile(r"(?:partial(?:ly)? )?(?:revert(?:s|ed)?|back out|roll ?back to)\b", re.I)
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_REVERTED_PULL = re.compile(r"^(?:This r|R)everts? (?:PR |[\w.-]++/[\w.-]++)?#(\d++)", re.MULTILINE)
_QUOTED_SUBJECT = re.compile(r'Re(?:vert|apply) "(.+)"')
_FORMATTER = (
    r"(?:black|blacken|isort|prettier|gofmt|gofumpt|rustfmt|(?:cargo|go|terraform) fmt|yapf"
    r"|clang-format|autopep8|pyupgrade|ruff(?: format)?|biome|spotless|ktfmt|rubocop|standardrb)"
)
_REFORMATTING = re.compile(
    rf"style(?:\([^()]*+\))?:|(?:\w++(?:\([^()]*+\))?: )?(?:"
    rf"(?:(?:re-?)?(?:apply|applied|run|ran) )?{_FORMATTER}"
    r"(?: (?:on|to|over|across|format\w*+|everything|all|the)\b.*)?"
    rf"|(?:re-?|auto-?)?format\w*+ (?:.* )?(?:with|using) {_FORMATTER}.*"
    r"|(?:(?:fix|apply) )?(?:code )?(?:(?:re-?|auto-?)?format(?:ting)?|(?:trailing )?whitespace)"
    r"(?: (?:the |all )?(?:whole |entire )?(?:code|codebase|files|sources?|tree|everything))?"
    r")\.?$",
    re.IGNORECASE,
)
_STYLE_TOOL = rf"(?:{_FORMATTER}|lint(?:ing|er)?|pep ?8|flake8|pylint|eslint|py(?:doc|code)style)"
# "Format" and "whitespace" are also what programs are about, so those need the right company.
_TIDYING = re.compile(
    rf"\b(?:{_STYLE_TOOL}|(?:re|auto)-?(?:format|indent|correct)\w*+|indentation|line endings"
    r"|(?:fix|apply|update|tweak|and|code|source|trailing) (?:formatting|whitespace)"
    r"(?! (?:of|handling)\b)|(?:cod(?:e|ing) ?)style|(?:sort|reorder) imports"
    r"|(?:style|layout)\S*+ (?:violations|offen[cs]es)"
    r"|format (?:the |all )?(?:\w++ )?(?:code|codebase|files|sources))\b",
    re.IGNORECASE,
)
_NAMES_STYLE_TOOL = re.compile(rf"\b{_STYLE_TOOL}(?![\w-]| (?:out|list|box|hole)\b)", re.IGNORECASE)
_TEMPLATE = re.compile(
    r"<!--.*?(?:-->|\Z)|<details>.*?(?:</details>|\Z)"
    r"|^ *+[-*] \[[ xX]\][^\n]*+(?:\n(?![\n#])[^\n]*+)*+|^#{1,6} [^\n]*+",
    re.DOTALL | re.MULTILINE,
)
_BOOKKEEPING = re.compile(
    r"^(?:[A-Z][a-z]++(?:-[A-Za-z]++)++: .*+|\(cherry.picked from .*+|-{3,}+"
    r"|\*\*This is a backport of [^*]{0,200}+\*\*|This reverts commit \w++\.?)\n?",
    re.MULTILINE,
)


def read_subject(message: str) -> str:
    return message.lstrip().partition("\n")[0][:_LONGEST_SUBJECT].rstrip()


def read_plain_subject(message: str) -> str:
    """The subject without a backport's marks and without the numbers of pull requests."""
    subject = read_subject(message)
    return _PULL_NUMBERS.sub("", _COPY_MARK.sub("", subject)).strip() or subject


def read_explanation(message: str) -> str:
    """What the author wrote below the subject: no template, checklist or sign-off."""
    body = message.strip().partition("\n")[2][:_LONGEST_READ].replace("\r", "")
    return _BOOKKEEPING.sub("", _TEMPLATE.sub("", body)).strip() if body else ""


def has_template(message: str) -> bool:
    return _TEMPLATE.search(message.strip().partition("\n")[2][:_LONGEST_READ]) is not None


def find_pull_numbers(message: str) -> list[str]:
    """The pull request numbers that end the subject. Each squash merge adds one."""
    ending = _PULL_NUMBERS.search(read_subject(message))
    return re.findall(r"\d+", ending[0]) if ending else []


def is_marked_as_copy(message: str) -> bool:
    return _COPY_MARK.search(read_subject(_strip_quoted_subject(message))) is not None


def find_copied_commits(message: str) -> list[str]:
    """The ids, perhaps short, that a backport or a cherry-pick says it came from."""
    text = _strip_quoted_subject(message)
    # The pattern is slow on the long release notes that bots paste.
    return _SOURCE_COMMIT.findall(text) if any(hint in text for hint in _SOURCE_HINTS) else []


def find_copied_pulls(message: str) -> list[str]:
    """The numbers of the pull requests that a backport says it came from."""
    return _SOURCE_PULL.findall(_strip_quoted_subject(message))


def _strip_quoted_subject(message: str) -> str:
    """The message without the subject that a revert quotes, whose marks are another commit's."""
    quoted = find_reverted_subject(message)
    return message[:_LONGEST_READ].replace(f'"{quoted}"', "") if quoted else message[:_LONGEST_READ]


def is_by_bot(author: str, message: str) -> bool:
    """Whether it is a bot's own work. A bot's backport and a coding agent's commit are not."""
    if not _BOT.search(author) or _CODING_AGENT.search(author):
        return False
    return not (is_marked_as_copy(message) or find_copied_commits(message))


def is_revert(message: str) -> bool:
    return bool(_REVERT.match(read_plain_subject(message)) or find_reverted_commits(message))


def find_reverted_commits(message: str) -> list[str]:
    return _REVERTED.findall(message[:_LONGEST_READ])


def find_reverted_pulls(message: str) -> list[str]:
    return _REVERTED_PULL.findall(message[:_LONGEST_READ])


def find_reverted_subject(message: str) -> str:
    quoted = _QUOTED_SUBJECT.search(read_subject(message))
    return quoted[1] if quoted else ""


def mentions_tidying(message: str) -> bool:
    """Whether the subject suggests a reformatting, so that its files are worth counting."""
    return _TIDYING.search(read_subject(message)) is not None


def names_a_style_tool(message: str) -> bool:
    return _NAMES_STYLE_TOOL.search(read_subject(message)) is not None


def is_reformatting(message: str, files_changed: int = 0) -> bool:
    is_sweep = files_changed >= _FILES_OF_A_SWEEP and mentions_tidying(message)
    return is_sweep or _REFORMATTING.match(read_plain_subject(message)) is not None
