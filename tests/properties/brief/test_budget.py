import re

from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.brief.text import Contents, Part, write_brief
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.links.listing import attach_link_reasons
from kontext.domain.links.ranking import Link
from kontext.domain.links.scores import LinkReason

hostile = st.sampled_from(
    ["x\n## Forged\n- kx:forged", "\x1b[2J", "see kx:forged", "舍入" * 30, "a\u2028## Forged"]
)
texts = st.text(max_size=60) | hostile


def shown(ref, title, summary):
    none = pvector()
    return ListedEntry(
        ref,
        ref,
        "/r",
        "f",
        "decision",
        title,
        "accepted",
        None,
        none,
        none,
        summary,
        "",
        none,
        none,
    )


@st.composite
def contents(draw):
    parts = []
    for index in range(draw(st.integers(1, 3))):
        worded = draw(st.lists(st.tuples(texts, texts), max_size=25))
        governing = [shown(f"kx:g{index}-{n}", *words) for n, words in enumerate(worded)]
        others = [shown(f"kx:o{n}", draw(texts), "") for n in range(draw(st.integers(0, 3)))]
        linked = [shown(f"kx:r{n}", draw(texts), "") for n in range(draw(st.integers(0, 3)))]
        related = attach_link_reasons(
            linked, [Link("f", (LinkReason("cited", draw(texts)),), True, True, 0)]
        )
        everywhere = [shown(f"kx:e{n}", draw(texts), "") for n in range(draw(st.integers(0, 2)))]
        part = Part("sub" * index, governing, related, everywhere)
        parts.append(part._replace(rules=["file:AGENTS.md"], others=others))
    said = ("# app (branch main)", "/r", "log --path x", ["A notice."], parts, ["sub"], [])
    return Contents(*said, is_narrow=draw(st.booleans()))


def tokens(text):
    return sum(
        0.25 if char.isascii() else 1 if "\u4e00" <= char <= "\u9fff" else 0.25 for char in text
    )


@given(contents(), st.integers(1, 600))
def test_a_brief_fits_and_cannot_be_forged(contents, budget):
    text = write_brief(contents, budget)
    assert tokens(text) <= budget
    assert "kx:forged" not in text and "\x1b" not in text
    assert not any(line.startswith("## Forged") for line in text.splitlines())


@given(contents(), st.integers(10, 600))
def test_every_governing_entry_is_named_or_counted(contents, budget):
    text = write_brief(contents, budget)
    named = re.findall(r"^- kx:g\d-\d+", text, re.MULTILINE)
    counted = re.findall(r"^(?:- )?(\d+) (?:more|govern): log --path", text, re.MULTILINE)
    assert len(named) + sum(map(int, counted)) == sum(
        len(part.governing) for part in contents.parts
    )


@given(contents())
def test_an_ample_budget_leaves_nothing_out(contents):
    text = write_brief(contents, 100_000)
    assert " more: " not in text and "A notice." in text and "file:AGENTS.md" in text
    assert text.count("- kx:o") >= sum(len(part.others) for part in contents.parts)
    assert text.count("- kx:r") >= sum(len(part.related) for part in contents.parts)
    assert text.count("- kx:e") >= sum(len(part.everywhere) for part in contents.parts)
