"""Whatever users write, a report renders with the same structure. markdown-it is the oracle."""

import re

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pyrsistent import pvector

from kontext.app.review.check import Checked
from kontext.app.review.drift import Drift, DriftedEntry
from kontext.app.review.review import Review
from kontext.domain.markup import escape_text
from kontext.domain.records.findings import Finding
from kontext.domain.refusals import Note
from kontext.domain.review.entry_changes import DependentEntry, EntryChange
from kontext.domain.review.report import BrokenEntry, Replay, StoppedCommit, Verdict, Violation
from kontext.domain.text import fit_line

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`\\<>[]()!*_~|&#$-:= \n\r\tab1", "``", "```", "<details>", "<!--", "![x](y)", "[x]: y"]
PIECES += [
    "&lt;",
    "\n|-|\n",
    "https://a.b",
    "www.a.b",
    "a@b.c",
    "<1@a>",
    "\n::error::",
    "##[error]",
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
GITHUB_LINKS = r"://|www\.|\w@\w+\.\w"


def reports(a, b):
    """Every report, with the two texts in turn wherever a user's text can stand."""
    ref, notes = f"kx:r{fit_line(a)}", pvector([Note("code", b), Note("code", a)])
    a, b = f"{a}.", f"{b} {a}?{b}"
    line = Violation(ref, a, 1, b, a, "forbid", b, fit_line(a))
    some = pvector([b])
    listed = DriftedEntry(
        ref + "x", a, a, a, a, b, a, None, some, pvector([fit_line(a)]), a, a, some, some, 1, some
    )
    problems = pvector([Finding("error", a, 1, b)])
    change = EntryChange(
        ref=ref, change="edited", title=a, file=a, by=b, how=a, reason=b, lifts_rules=False
    )
    review = {
        "violations": [line],
        "waived": [line],
        "verified": [Verdict(ref, "failed", a, f"x\n{b}"), Verdict(ref, "untrusted", b)],
        "knowledge": [change],
        "broken": [BrokenEntry(ref, b, a, "paths", a)],
        "dependents": [DependentEntry(ref, a, b, "overrides", b, "edited")],
        "governing": [listed],
    }
    fields = {name: pvector(items) for name, items in review.items()}
    replay = Replay(ref, 1, pvector([StoppedCommit(ref, "c", b, a, "2020", pvector([line]))]))
    return [
        Review(None, None, problems=problems, notes=notes, **fields),
        Review(None, None, replay=replay),
        Checked(None, False, 1, problems, notes=notes),
        Drift(None, None, pvector([listed])),
        Review(None, None, problems=problems, notes=notes, _format="github", **fields),
    ]


def tokens_of(report):
    return [
        each for block in MARKDOWN.parse(str(report)) for each in (block, *(block.children or ()))
    ]


def structure_of(report):
    return [each.type for each in tokens_of(report) if each.type not in ("text", "code_inline")]


@settings(max_examples=150)
@given(texts, texts)
@example("\\<details id=x>", "![x](https://example.invalid/x.png)")
@example("`", "`<b>`")
def test_users_text_changes_no_structure_and_gives_no_command(a, b):
    *written, annotations = reports(a, b)
    *plain, plain_annotations = reports("a", "b")
    for report, expected in zip(written, plain, strict=True):
        assert structure_of(report) == structure_of(expected)
        assert not re.search(r"(?m)^\s*::|##\[", str(report))
        prose = (each.content for each in tokens_of(report) if each.type == "text")
        assert not any(re.search(GITHUB_LINKS, each) for each in prose)
    commands = [
        re.findall(r"(?m)^\s*::\w+|##\[", str(it)) for it in (annotations, plain_annotations)
    ]
    assert commands[0] == commands[1]


@settings(max_examples=300)
@given(texts)
def test_no_character_is_lost_but_the_backticks_of_code(text):
    [line] = MARKDOWN.parseInline(escape_text(text))
    assert {each.type for each in line.children} <= {"text", "code_inline"}
    shown = "".join(each.content for each in line.children)
    assert re.sub(r"[\s`]", "", shown) == re.sub(r"[\s`]", "", text)


def test_ordinary_text_is_left_as_it_is():
    text = "Call `load<T>(*args)` in my_module [new] (a < b & c), as C:\\dir does!"
    assert escape_text(text) == text
