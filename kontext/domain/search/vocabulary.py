"""English words that carry no topic, and words that programmers use for one another."""

FILLER = frozenset(
    """
    a about after all also am an and any anything are as at be because been before being but by
    can could d did do does doesn doing don each for from get had has have here how i if in into
    is isn it its ll m may me might must my no not of on or our ought re s shall should so some
    something t than that the their them then there these they this those to us ve was we were what
    when where whether which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)

VAGUE = frozenset(
    """
    add added adds always best change changed changes code come comes done ever every file files fix
    fixed gets give go goes good got handle happen happened happens instead just keep kept know like
    longer made make makes many more much need needed needs never new now off ok okay once one only
    other out own put really right same see several still take thing things too two up use used uses
    using very want way without work working works gave show showed shows getting try trying
    support supported supports today currently actually anymore sometimes
    """.split()  # noqa: SIM905
)

# The routine of any repository. A sentence that is mostly made of these has no subject.
CHORES = frozenset(
    """
    amend branch checkout cherry commit conflict diff draft git github issue main master merge
    message patch pick pr pull push rebase repo request resolve revert review squash stash tag
    build bump changelog ci compile coverage crate dep dependency fail failure flaky install
    latest lint linter release rerun retry run test unit update upgrade version warning
    chore clean cleanup comment copyright debug delete doc docstring documentation feat format
    formatter function grammar header import indentation line minor nit note readme refactor
    remove rename reword spelling temporary tidy todo typo unused variable whitespace year
    address again ahead answer approve better check clear clearer continue create describe explain
    finish hello help last left list look next open please proceed project redo simple simply small
    smallest start stop summarise summarize summary sure tell thanks undo wait write yes
    """.split()  # noqa: SIM905
)

_GROUPS = """
    database db | repository repo | configuration config settings | authentication auth login signin
    authorization permission | directory folder dir | environment env | certificate cert
    kubernetes k8s | postgresql postgres | javascript js | typescript ts | documentation docs
    delete remove drop erase | error failure exception | bug defect | library package dependency
    application app | parameter argument param | identifier id | license licence | image picture
    choose chose pick select | store keep save persist | fast quick speed | big large huge
    begin start | stop halt | send sent | build built | write wrote written | run ran
    server host machine | customer client | secret credential password | merge combine
    forbid ban avoid | allow permit | limit cap maximum | deploy release ship | layout structure
"""
# These are near enough to search for, but not to call two texts the same.
_LOOSE_GROUPS = """
    empty blank | nil null none | crash exception raise fail | fail break broke broken
    raise throw thrown | wrong incorrect invalid | invalid malformed | missing absent omit
    lose lost drop | ignore skip | hide hidden | show display render | print output emit
    choose chosen | keep kept retain preserve | begin began first | last final end trailing
    find found lookup search | hang stuck freeze block | slow performance speed | smaller reduce
    bigger larger increase | twice duplicate double | replace instead substitute | old legacy
    deprecate obsolete | update upgrade bump | migrate move | revert undo rollback | retry attempt
    disable off | enable activate | create generate | fetch download retrieve | upload attach
    check verify validate | require need mandatory | restrict limit | minimum min | maximum max
    prevent avoid stop | reject refuse deny | close shutdown | expire expiry expiration
    order sort | priority precedence | size length | number count | name label | field attribute
    option setting flag | function method | variable var | string str | boolean bool
    integer int | dictionary dict | list array | character char | whitespace space | newline eol
    url uri link | email mail | message msg | request req | response reply | address addr ip
    connection conn | user account | test spec | mock stub fake | example sample | comment remark
    convention style guideline | temporary temp tmp | initialize initialise init setup
    asynchronous async | synchronous sync | concurrent parallel | automatic auto | manual hand
    reference ref | information info | administrator admin | development dev | production prod
    plugin extension | stylesheet css | image photo | heading title | encoding charset
    serialize serialise | organization organisation | color colour | behavior behaviour
    normalize normalise | customize customise custom | recognize recognise detect
    vulnerability security cve | encrypt encryption | ssl tls | hash digest checksum
    regex regexp | filename path | publish release | maintainer owner | log logger
"""
# Filler words are left out here, so "table of contents" is `table contents`.
_SHORT_FORMS = """
    table contents toc | cross reference xref | pull request pr | command line cli
    regular expression regex | continuous integration ci | standard output stdout
    standard input stdin | standard error stderr | user interface ui | operating system os
    garbage collection gc | primary key pk | foreign key fk | environment variable env
    personal data pii | decision record adr | time zone tz | file descriptor fd
"""


def _parse_rows(table: str) -> list[list[str]]:
    return [row.split() for row in table.replace("\n", "|").split("|") if row.strip()]


_KINDRED = {word: group for group in _parse_rows(_GROUPS) for word in group}
_EVERY_GROUP = [*_parse_rows(_GROUPS), *_parse_rows(_LOOSE_GROUPS)]
_SHORT_FORM = {(first, second): short for first, second, short in _parse_rows(_SHORT_FORMS)}


def list_synonyms(word: str) -> list[str]:
    """Other words for a lower-case word, in any of its regular forms."""
    own = set(_list_base_forms(word))
    groups = (group for group in _EVERY_GROUP if not own.isdisjoint(group))
    return [*dict.fromkeys(other for group in groups for other in group if other not in own)]


def list_joined_forms(first: str, second: str) -> list[str]:
    """How two words are also written: `healthcheck`, or `cli` for "command line"."""
    shorts = (_SHORT_FORM.get((first, each)) for each in (second, second.removesuffix("s")))
    return [first + second, *dict.fromkeys(filter(None, shorts))]


def get_usual_synonym(word: str) -> str:
    """The first word of its group of synonyms, or the word itself if it has none."""
    return next(iter(_find_group(word)), word)


def _find_group(word: str) -> list[str]:
    return next((_KINDRED[each] for each in _list_base_forms(word) if each in _KINDRED), [])


def _list_base_forms(word: str) -> list[str]:
    if word.endswith("ing") and len(word) > 5:
        return [word, word[:-3], f"{word[:-3]}e"]
    if word.endswith("ly") and len(word) > 5:  # "apply" is no form of "app"
        return [word, word[:-2]]
    return [word, *(word.removesuffix(ending) for ending in ("s", "es", "ed", "d"))]
