"""Whether some words correct an agent, and whether one command is another's remedy."""

import re

_OPENING = 300  # characters; what follows is a task's detail, or a pasted log
_LONGEST_STATEMENT = 2000
_FEWEST_WORDS = 3

_PASTED = re.compile(r"(?s)```.*?(?:```|\Z)|(?m:^>.*?$)")
_FILLER = r"(?:(?:ok(?:ay)?|hm+|ugh|oh|ah|hey|but|and|also|please|pls|sorry|again|thanks)\W++)*+"
_HARMLESS = re.compile(
    rf"{_FILLER}(?:no\W++(?:problem|worries|thanks?|rush|need|idea|that'?s (?:all|it|fine|ok|good)"
    r"|it'?s (?:fine|ok|good)|(?:that )?looks good|all good|not (?:yet|now)|go ahead|you'?re right)"
    r"|never ?mind|do(?:n'?t| not) (?:worry|forget|know|hesitate|stop|bother)"
    r"|stop (?:here|there|for)|continue|go on|carry on|keep going|proceed|resume|try again|yes\b"
    r"|(?:great|perfect|nice|good|looks good|lgtm|thank you|that'?s all)\b(?!.*\bbut\b)|$)"
)
_DISSENT = re.compile(
    rf"{_FILLER}(?:no++|nope|nah|wait|actually|stop)"
    r"(?: ?[,.!:;—–]| -| (?:we|you|use) )"
)
_REBUKE = re.compile(
    rf"(?:^{_FILLER}|^\w++\W++|\bbut )(?:do(?:n'?t| not)|never|always|stop \w+ing"
    r"|wrong|incorrect|undo that|revert that|not (?:that|like|there|this))\b"
    r"|\b(?:that|this|it)(?:'?s| is| was) (?:wrong|incorrect|the wrong"
    r"|not (?:right|correct|how|what))"
    r"|\bi (?:already |just )?(?:told you|said|asked you (?:not )?to|did(?:n'?t| not) ask)\b"
    r"|\bwhy (?:did|would) you\b|\byou (?:should(?:n'?t| not| never| have)|must(?:n'?t| not| never)"
    r"|broke|forgot|missed|keep|can(?:'?t|not)|(?:were|are)(?:n'?t| not) supposed)\b"
    r"|\bwe (?:never|always|no longer|do(?:n'?t| not) (?:use|do|allow|edit|put|commit|write))\b"
    rf"|^{_FILLER}(?:we )?use [^.\n]{{1,60}}(?:\binstead\b|\brather than|, not )|\bfrom now on\b"
)
# Later in a message these may be a new task's conditions, so they count only if it sets none.
_PROHIBITION = re.compile(
    r"(?:[.,;:!] |\bso |\bplease )(?:do(?:n'?t| not)|never) (?:\w++ )?(?:edit|touch|use"
    r"|change|modify|commit|run|add|put|import|call|write|mock|delete|remove|push)\b"
    r"|\b(?:should|must)(?:n'?t| not| never) be\b"
    r"|\byou (?:should|must|need to|have to) .*\binstead\b"
)
_NEW_TASK = re.compile(
    rf"{_FILLER}(?:now|next|then|let'?s|(?:can|could|would) you|add|write|create|implement|fix|make"
    r"|build|update|refactor|review|run|i (?:want|need)|what|how|why|where)\b"
)
_LASTING = re.compile(r"\b(?:never|always|must|we (?:use|do|keep)|from now on|convention|rule)\b")
_REASON = re.compile(r"\b(?:because|since|otherwise|so that)\b|[:;] \w")

_LOOKING = re.compile(
    r"(?:\[|awk|cat|diff|echo|fd|file|find|grep|head|less|ls|printf|pwd|rg|sed|sleep|stat|tail|test"
    r"|tree|true|type|wc|which|git(?: -\S+)* (?:add|blame|branch|diff|grep|log|show|status))(?: |$)"
)
_COMMON = frozenset(["cd", "run", "&&", "||", ";", "|", "2>&1", "git", "sudo"])


def is_correction(words: str, *, answers_a_question: bool) -> bool:
    opening = _normalise_words(words)[:_OPENING]
    if not says_something(words):
        return False
    is_dissent = _DISSENT.match(opening) and (not answers_a_question or _LASTING.search(opening))
    forbids = _PROHIBITION.search(opening) and not _NEW_TASK.match(opening)
    return bool(is_dissent or forbids or _REBUKE.search(opening))


def says_something(words: str) -> bool:
    """Whether the words say more than "go on" or "no, thanks"."""
    plain = _normalise_words(words)
    is_long_enough = len(plain.split()) >= _FEWEST_WORDS or (len(plain) > 5 and not plain.isascii())
    return is_long_enough and not _HARMLESS.match(plain)


def worth_of(words: str) -> float:
    """A rule with its reason outlasts the task in which it was said."""
    plain = _normalise_words(words)
    return 4.5 + (1.5 if _LASTING.search(plain) else 0) + (1 if _REASON.search(plain) else 0)


def only_looks(command: str) -> bool:
    """Such a command fails when it finds nothing, and its success mends nothing."""
    words = [word for word in _drop_cd(command).split() if "=" not in word]
    return not words or _LOOKING.match(" ".join(words)) is not None


def is_remedy(failed: str, worked: str) -> bool:
    """The same thing done in another way: neither the same again, nor the same to another file."""
    before, after = (command.partition(" | ")[0].split() for command in (failed, worked))
    if _drop_files(before) == _drop_files(after):
        return False
    first, second = (
        {word.rpartition("/")[2] for word in words if not word.startswith("-")} - _COMMON
        for words in (_drop_cd(failed).split(), _drop_cd(worked).split())
    )
    return any(word and word.startswith(other) for word in second for other in first if other)


def _drop_files(words: list[str]) -> list[str]:
    """A command's words, without the files that it is applied to."""
    operands = (word for word in words[1:] if "=" in word or not re.search(r"/|\.\w|>&", word))
    return [*words[:1], *operands]


def _drop_cd(command: str) -> str:
    return re.sub(r"^\s*+cd \S++ *+(?:&&|;)", "", command)


def _normalise_words(words: str) -> str:
    text = _PASTED.sub(" ", words[:_LONGEST_STATEMENT]).lower().replace("’", "'")
    return " ".join(text.split())
