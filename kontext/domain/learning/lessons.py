"""Whether a commit's message teaches something, and the passage of it that does.

A passage is weighed by its cues: words that mark a lasting fact, and not the story of one change.
The patterns read lower case, since one that ignores case takes several times as long.
"""

import re
from typing import Literal, NamedTuple

from kontext.domain.history import messages
from kontext.domain.learning.leads import LONGEST_QUOTE, shorten_quote
from kontext.domain.records.markdown_blocks import strip_front_matter
from kontext.domain.secrets.redaction import redact

_CAUSE = re.compile(
    r"\b(?:because|caus(?:ed|es|ing)|(?:can|could|would|may|will|root) cause|otherwise|due to"
    r"|so that|(?:leads?|led|leading) to|result(?:s|ed|ing) in|(?:which|this|that) mean[st]"
    r"|to (?:avoid|prevent)|the (?:reason|cause|problem) (?:is|was)|turns out|as a result"
    r"|since (?:it|we|they|the|this|that|there|a)|without (?:this|it)|therefore|that's why"
    r"|(?:before|prior to) this (?:change|patch|fix|commit|pr))\b|, (?:so|as) (?!well)\w"
)
_HARM = re.compile(
    r"\b(?:deadlock|race\b|racy|leak|crash|hang(?:s|ing)?\b|hung\b|corrupt|smuggl|vulnerab|inject"
    r"ion|overflow(?!ing)|silently|data loss|los[et]\b|out of memory|oom\b|segfault|panic|outage"
    r"|incident|stale|infinite|forever|tim(?:e[ds]|ing) out|exhaust|starv|denial of|attack|unsafe"
    r"|malicious|stuck|twice|truncat|incompatib|inconsisten|breaks\b|block(?:s|ed|ing) the"
    r"|quadratic|exponential|backtrack|overwrit|drift|downtime|bypass)"
)
_CHOICE = re.compile(
    r"\b(?:instead of|rather than|in favou?r of|decid(?:e|ed|es)|from now on|cho(?:o?se)"
    r"|(?:switch|migrat)\w* (?:\S+ ){0,4}?(?:to|from)|replac\w+ (?:\S+ ){1,5}?(?:with|by)"
    r"|adopt\w*|standardi[sz]\w+ on|stop using|trade-?offs?)\b"
)
# What a tool cannot do stays true when the change is long forgotten. So it is in the present tense.
_LIMIT = re.compile(
    r"\b(?:(?:does|do|will|wo)(?: not|n't) (?:\w+ly )?(?:support|allow|accept|guarantee|handle|work"
    r"|like|apply|permit|let|provide|preserve|respect|honou?r|follow|expose|recogni[sz]e|understand)"
    r"|can(?:not|'t)|no way (?:to|of)|(?:not|n't|im) ?possible|not (?:\w+-)?safe"
    r"|(?:not|n't) (?:\w+ )?(?:allowed|supported|guaranteed|available|able|atomic|compatible)"
    r"|only (?:support|work|allow|accept|appl|available)|limitation|a (?:known )?bug in"
    r"|work(?:s|ing)?[ -]?around|unfortunately|quirk|gotcha|undocumented|counter-?intuitive)"
)
_BEHAVIOUR = re.compile(
    r"\b(?:turns out|by default|(?:treat|expect|assume|reject|ignore|interpret|refuse|strip"
    r"|require|forbid|mandate)s\b|rfc ?\d|(?:the )spec(?:ification)?\b|according to"
    r"|(?:on|in|under) (?:windows|mac ?os|linux|\w*bsd|android|ios|alpine|safari|firefox|chrome"
    r"|jruby|pypy)\b|(?:older|newer|some) (?:versions|browsers|servers|clients|platforms|systems))"
)
_RULE = re.compile(
    r"\b(?:must|never|always|(?:has|have|needs?) to be|only (?:if|when|once)|should(?: not|n't)"
    r"|we (?:do(?: not|n't) want|(?:have |'ve )?decided|prefer|rely)|(?:is|it's) important"
    r"|intentional|deliberate|on purpose|by design|not worth)"
)
# Why the obvious way fails.
_CONSEQUENCE = re.compile(
    r"\b(?:otherwise|without (?:this|it)|(?:would|will|can|could|may|might) (?:\w+ )?(?:fail|break"
    r"|cause|lead|result|end up|raise|throw|error|trigger)|fails (?:to|with|if|when|on)|causes"
    r"|we (?:tried|considered)|tempting|naive)"
)
_DOUBT = re.compile(
    # It will not last, or it was no longer needed.
    r"\b(?:temporar|for now|for the time being|for the moment|short.term|until we"
    r"|(?:next|later|future|previous|subsequent|following) (?:commit|pr\b)|unused|redundant"
    r"|no longer (?:need|us|requir|necess)|not (?:needed|used) any ?more|deprecat|left.?over"
    r"|we can (?:now |safely )?(?:remove|delete|drop)"
    # Its author was not sure.
    r"|i think|not sure|hopefully|maybe|an attempt|hypothesis|experiment|n't (?:fully )?understand"
    # It mends a slip.
    r"|typo|accidental|mistake|forgot|missed|oversight|copy.(?:and.)?paste|i broke"
    # It is about looks, or a checker's complaint.
    r"|flak[ye]|\w*lint|mypy|rubocop|clippy|pydocstyle|docstring|annotation|readab|coverage"
    r"|clean.?up|cosmetic|wording|ugly|simplif(?=[iy])|refactor)"
)
_PREFIX = r"(?:(?:[\w/(). -]{1,30}:|(?:resolves|closes|fixes) #\d+) *)?"
_TIDYING = re.compile(
    rf"{_PREFIX}(?:renam|refactor|mov|tidy|simplif|reword|extract|consistent|drop support|combin"
    r"|consolidat|split|inline|remove (?:redundant|old|dead|unn))|.*\b(?:tests?|specs?|docs?"
    r"|docstrings?|comments?|examples?|readme|typ(?:ing|e hints?|e annotations?)|styl(?:e|ing)"
    r"|various|misc\w*|minor|small|name|naming|formatting|(?:error|log) messages?)\b"
)
_EVERYDAY = re.compile(
    rf"feat\b|{_PREFIX}(?:add|wire|introduc|implement|support|allow|creat|build|grant|give|remov"
    r"|delet|updat|chang|correct|improv|enabl)"
)
_STORY = re.compile(r"\b(?:i|i've|i'm|my|also|additionally|tests?|originally)\b")


LessonKind = Literal["revert", "fix", "choice"]

_LONGEST_READ = 6000
_SHORTEST_EXPLANATION = 10
_LEAST_WEIGHT = 2.0
_FEWEST_WORDS_OF_A_CAUSE = 8

_BACK = re.compile(r"revert|roll ?back|back out")
_HINT = re.compile(f"{_CAUSE.pattern}|{_CHOICE.pattern}|{_BACK.pattern}")
_ROUTINE = re.compile(
    r"\W*+(?:merge (?:pull|pr|branch|remote|tag|main|master)\b|(?:\S+: )?bump|wip\b"
    r"|fixup!|squash!|amend!"
    r"|(?:prepare (?:for )?)?(?:release\W*+(?:$|notes|v?\d)|v?\d+\.\d)"
    r"|(?:chore|build|fix)\(deps(?!.*\b(?:replac|swap|switch|migrat))"
    r"|(?:docs?|style)[:(]|(?:\S+: )?up(?:dat|grad)e \S+ .*\b(?:v\d|\d+\.\d))"
    r"|.*\b(?:typos?|spelling|changelog)\b"
)
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|prevent|work ?around|regression)\b")
_RECORDED = re.compile(r"(?m)^(?:Decision|Convention|Learning|Incident): \S+$")
_NOT_PROSE = re.compile(r"(?s)```.*?(?:```|\Z)|https?://\S+|(?m:^(?:    |\t|>).*?$)")
_SQUASHED = re.compile(r"\n\s*\n\* ")  # the subject of a commit that was squashed into this one
_INNER_SUBJECT = re.compile(r"(?:\* |(?:fix|feat|chore|build|refactor)[(:]).*")
_REVERT_SUBJECT = re.compile(r'(?i)^(?:partial(?:ly)? )?revert\w*:? *(?:".*"|\S+$)?')
_REVERT_LINE = re.compile(r"(?i)(?:this )?(?:partially )?reverts (?:commit )?\S+|[0-9a-f]{40}\.?")


class _Cue(NamedTuple):
    pattern: re.Pattern[str]
    first: float  # the weight of the first match
    second: float  # for a second distinct match; a third adds nothing


_CUES = (
    _Cue(_CAUSE, 2.0, 0.25),
    _Cue(_HARM, 1.25, 0.75),
    _Cue(_LIMIT, 1.5, 0.75),
    _Cue(_BEHAVIOUR, 1.0, 0.5),
    _Cue(_RULE, 1.0, 0.5),
    _Cue(_CONSEQUENCE, 1.0, 0.25),
    _Cue(_CHOICE, 0.5, 0),
)


class Lesson(NamedTuple):
    kind: LessonKind
    weight: float
    quote: str


def is_routine(message: str) -> bool:
    """Whether the commit is a release, an upgrade or a tidying, or already has its entry."""
    subject = messages.read_plain_subject(message).lower()
    return bool(_ROUTINE.match(subject) or _RECORDED.search(message))


def is_fix(message: str) -> bool:
    return _FIX.search(messages.read_subject(message).lower()) is not None


def is_fix_of_behaviour(message: str) -> bool:
    subject = messages.read_subject(message).lower()
    return is_fix(message) and _estimate_lasting_share(subject, "") == 1


def may_teach(message: str) -> bool:
    """A quick test that passes every message with a lesson, since most have none."""
    subject, _, body = message[:_LONGEST_READ].lower().partition("\n")
    if _HINT.search(subject) or _BACK.search(body):
        return True
    has_body = len(body) > _SHORTEST_EXPLANATION
    return has_body and bool(_FIX.search(subject) or _CAUSE.search(body) or _LIMIT.search(body))


def find_lesson(message: str) -> Lesson | None:
    subject, quote = messages.read_plain_subject(message).lower(), choose_quote(message)
    explanation = _extract_explanation(quote, message)
    prose, weight = _extract_prose(explanation), _weigh_passage(explanation)
    squashed = len(_SQUASHED.findall(message[:_LONGEST_READ]))
    # In a large squash, the paragraph may be about a step that a later step took back.
    share = _estimate_lasting_share(subject, prose) * (0.6 if not prose or squashed > 3 else 1)
    if messages.is_revert(subject if squashed > 1 else message):
        weight = max(weight, _weigh_passage(_REVERT_SUBJECT.sub("", subject)))
        return Lesson("revert", (weight + 2) * share, quote) if weight or prose else None
    kind: LessonKind = "fix" if _FIX.search(subject) else "choice"
    # A fix may explain its cause in any words at all.
    is_told = kind == "fix" and len(prose.split()) >= _FEWEST_WORDS_OF_A_CAUSE
    if _CHOICE.search(subject) or _CAUSE.search(subject) or (is_told and share == 1):
        weight = max(weight, _LEAST_WEIGHT)
    elif weight < _LEAST_WEIGHT or not (is_told or _CAUSE.search(prose) or _LIMIT.search(prose)):
        return None
    is_grave = _HARM.search(subject) or _LIMIT.search(subject)
    return Lesson(kind, (weight + (0.5 if is_grave else 0)) * share, quote)


def find_lesson_in_note(text: str) -> Lesson | None:
    """For the release note that a commit brought, where some projects explain their fixes."""
    note = shorten_quote(redact(strip_front_matter(text))[0].strip())
    prose = _extract_prose(note)
    if not (_CAUSE.search(prose) or (len(prose) > 160 and _HARM.search(prose))):
        return None
    # Its first sentence says what was fixed; the cause takes another.
    weight = (
        _weigh_passage(note)
        * _estimate_lasting_share("", prose)
        * (1 if len(prose) > 220 else 0.75)
    )
    return Lesson("fix", weight, note) if weight >= _LEAST_WEIGHT else None


def choose_quote(message: str) -> str:
    """The weightiest paragraph with what stands around it, or else the subject."""
    text = message.strip()[:_LONGEST_READ].replace("\r", "")
    spans = _find_paragraphs(text)
    substantial = [at for at, span in enumerate(spans) if _has_substance(text[slice(*span)])]
    if not substantial:
        return messages.read_subject(text)
    at = substantial[0]
    if len(substantial) > 1:  # the point tends to come first, and asides last
        at = max(
            substantial,
            key=lambda it: _weigh_passage(shorten_quote(text[slice(*spans[it])])) * 0.9**it,
        )
    start, end = spans[at]
    # Its neighbours come too while there is room, but never across a part of a template.
    for first, last in [*reversed(spans[:at]), (0, 0), *spans[at + 1 :]]:
        between = text[last:start] if first < start else text[end:first]
        is_next = not _REVERT_LINE.sub(
            "", between.partition("\n")[2] if not last else between
        ).strip()
        if is_next and max(end, last) - min(start, first) <= LONGEST_QUOTE:
            start, end = min(start, first), max(end, last)
    return shorten_quote(text[start:end])


def _weigh_cues(prose: str) -> float:
    """Several kinds of cue count for more than many of one kind."""
    counts = ((cue, len(set(cue.pattern.findall(prose)))) for cue in _CUES)
    return sum(cue.first + (cue.second if count > 1 else 0) for cue, count in counts if count)


def _estimate_lasting_share(subject: str, prose: str) -> float:
    """Less for what tidies, adds a feature, hedges, mends a slip or tells the story of the work."""
    doubts = len(set(_DOUBT.findall(f"{subject}\n{prose}")))
    doubts += 2 if _TIDYING.match(subject) else 0
    stories = bool(_EVERYDAY.match(subject)) + (len(_STORY.findall(prose)) > 1)
    return float(0.6**doubts * 0.75**stories)


def _extract_explanation(quote: str, message: str) -> str:
    """The quote without the commit's subject, or those of commits that were squashed into it."""
    body = quote.removeprefix(messages.read_subject(message))
    return "\n\n".join(filter(_has_substance, body.split("\n\n")))


def _has_substance(paragraph: str) -> bool:
    is_a_subject = _INNER_SUBJECT.fullmatch(paragraph.strip())
    prose = _extract_prose(paragraph)
    return len(prose.split()) > 2 and (not is_a_subject or bool(_CAUSE.search(prose)))


def _find_paragraphs(text: str) -> list[tuple[int, int]]:
    """Where the author's own paragraphs stand in a message."""
    spans, at = [], len(text.partition("\n")[0])
    for paragraph in re.split(r"\n\s*\n", messages.read_explanation(text)):
        # Where a part of a template was taken out of it, its lines still stand in the message.
        for piece in [paragraph] if paragraph in text else paragraph.split("\n"):
            if (piece := piece.strip()) and (start := text.find(piece, at)) >= 0:
                at = start + len(piece)
                spans.append((start, at))
    return spans


def _weigh_passage(passage: str) -> float:
    prose = _extract_prose(passage)
    is_a_list = len(re.findall(r"(?m)^[*-] ", passage)) > 2  # of changes, with no one lesson
    return _weigh_cues(prose) * (0.7 if is_a_list else 1) + (0.5 if len(prose) > 160 else 0)


def _extract_prose(passage: str) -> str:
    return " ".join(_REVERT_LINE.sub(" ", _NOT_PROSE.sub(" ", passage)).lower().split())
