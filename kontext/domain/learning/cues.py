"""How much an explanation is worth, by its words: a fact that lasts, or the story of one change.

Everything here reads lower case, since a pattern that ignores case takes several times as long.
"""

import re
from typing import NamedTuple

CAUSE = re.compile(
    r"\b(?:because|caus(?:ed|es|ing)|(?:can|could|would|may|will|root) cause|otherwise|due to"
    r"|so that|(?:leads?|led|leading) to|result(?:s|ed|ing) in|(?:which|this|that) mean[st]"
    r"|to (?:avoid|prevent)|the (?:reason|cause|problem) (?:is|was)|turns out|as a result"
    r"|since (?:it|we|they|the|this|that|there|a)|without (?:this|it)|therefore|that's why"
    r"|(?:before|prior to) this (?:change|patch|fix|commit|pr))\b|, (?:so|as) (?!well)\w"
)
HARM = re.compile(
    r"\b(?:deadlock|race\b|racy|leak|crash|hang(?:s|ing)?\b|hung\b|corrupt|smuggl|vulnerab|inject"
    r"ion|overflow(?!ing)|silently|data loss|los[et]\b|out of memory|oom\b|segfault|panic|outage"
    r"|incident|stale|infinite|forever|tim(?:e[ds]|ing) out|exhaust|starv|denial of|attack|unsafe"
    r"|malicious|stuck|twice|truncat|incompatib|inconsisten|breaks\b|block(?:s|ed|ing) the"
    r"|quadratic|exponential|backtrack|overwrit|drift|downtime|bypass)"
)
CHOICE = re.compile(
    r"\b(?:instead of|rather than|in favou?r of|decid(?:e|ed|es)|from now on|cho(?:o?se)"
    r"|(?:switch|migrat)\w* (?:\S+ ){0,4}?(?:to|from)|replac\w+ (?:\S+ ){1,5}?(?:with|by)"
    r"|adopt\w*|standardi[sz]\w+ on|stop using|trade-?offs?)\b"
)
# What a tool cannot do stays true when the change is long forgotten. So it is in the present tense.
LIMIT = re.compile(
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


class _Cue(NamedTuple):
    pattern: re.Pattern[str]
    first: float  # the weight of the first match
    second: float  # for a second distinct match; a third adds nothing


_CUES = (
    _Cue(CAUSE, 2.0, 0.25),
    _Cue(HARM, 1.25, 0.75),
    _Cue(LIMIT, 1.5, 0.75),
    _Cue(_BEHAVIOUR, 1.0, 0.5),
    _Cue(_RULE, 1.0, 0.5),
    _Cue(_CONSEQUENCE, 1.0, 0.25),
    _Cue(CHOICE, 0.5, 0),
)


def weight_of(prose: str) -> float:
    """Several kinds of cue count for more than many of one kind."""
    counts = ((cue, len(set(cue.pattern.findall(prose)))) for cue in _CUES)
    return sum(cue.first + (cue.second if count > 1 else 0) for cue, count in counts if count)


def lasting_share(subject: str, prose: str) -> float:
    """Less for what tidies, adds a feature, hedges, mends a slip or tells the story of the work."""
    doubts = len(set(_DOUBT.findall(f"{subject}\n{prose}")))
    doubts += 2 if _TIDYING.match(subject) else 0
    stories = bool(_EVERYDAY.match(subject)) + (len(_STORY.findall(prose)) > 1)
    return float(0.6**doubts * 0.75**stories)
