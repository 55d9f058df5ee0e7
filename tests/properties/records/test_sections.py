import pytest
from docutils import nodes
from docutils.core import publish_doctree
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kontext.domain.knowledge.excerpts import find_section_lines
from kontext.domain.records.formats.protocol import load_format

BLOCKS = [
    "One\n===",
    "===\nTwo\n===",
    "-------\n Inset\n-------",
    "A longer title\n-----",
    "Too short\n--",
    "Some text.",
    "Code::\n\n  Not one\n  =======",
    ".. note::\n\n   Text.",
    "=====  =====\nleft   right\n=====  =====",
    "Text.\n\n----------\n\nMore.",
]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(BLOCKS), max_size=5))
def test_rst_has_the_sections_that_docutils_finds(blocks):
    text = "\n\n".join(blocks) + "\n"
    tree = publish_doctree(text, settings_overrides={"report_level": 5, "doctitle_xform": False})
    assume(not any(message["level"] > 2 for message in tree.parse_messages))

    def depth(node):
        return isinstance(node, nodes.section) and 1 + depth(node.parent)

    expected = [(each[0].astext(), depth(each)) for each in tree.findall(nodes.section)]
    assert [
        (s.title, s.level) for s in load_format("a.rst").split_sections(text) if s.level
    ] == expected


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.md", "Top\n===\n\n```\n# No\n```\n\n## The `x` flag\nOff.\n"),
        ("a.rst", "===\nTop\n===\nThe ``x`` flag\n--------------\nOff.\n"),
        ("a.md", '# <img src="logo.svg" height="9"/> Top\n\n## The `x` flag\nOff.\n'),
        ("a.adoc", "= Top =\n\n== The `x` flag ==\nOff.\n"),
        ("a.ADOC", "= Top\n\n----\n== No\n----\n\n== The `+x+` flag\nOff.\n"),
    ],
)
def test_every_format_gives_the_same_anchors_and_bodies(file, text):
    parts = load_format(file).split_sections(text)
    assert [(part.anchor, part.level) for part in parts] == [("top", 1), ("the-x-flag", 2)]
    assert parts[-1].body == "Off."


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.adoc", "= Top\n\nText.\n\n[[inst]]\n== Setting up\n\nRun it."),
        ("a.adoc", "= Top\n\nText.\n\n[#inst.wide]\n== Setting up\n\nRun it."),
        ("a.rst", "Top\n===\n.. _inst:\n.. _old:\n\nSetting up\n----------\nRun it."),
    ],
)
def test_a_section_opens_by_the_label_that_its_author_gave_it(file, text):
    assert find_section_lines(file, text, "inst").unwrap() == (6, 8)
    assert find_section_lines(file, text, "ins").failure().code == "not_found"
