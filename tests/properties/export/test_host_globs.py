"""Exported globs, read as a host reads them, against what the entry governs."""

import re

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from wcmatch import glob as wcmatch

from kontext.domain.export.rules_files import convert_to_globs
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.records.globs import any_covers

FOLDERS, FILES = ["a", "b", "v1.2"], ["f", "f.c", "g.h"]
ODD = ["[id]", "(app)", "x,y", 'q"#: ', "{{n}}", "---"]
WILD = ["*", "**", "*.c", "*.[ch]", "{a,b}"]
FLAGS = wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.BRACE | wcmatch.EXTGLOB | wcmatch.NEGATE


def files(folders):
    file = st.tuples(st.lists(st.sampled_from(folders), max_size=2), st.sampled_from(FILES))
    return st.sets(file.map(lambda it: "/".join([*it[0], it[1]])), max_size=12).map(sorted)


def patterns(names):
    folders = st.lists(st.sampled_from(names).map("{}/".format), max_size=2).map("".join)
    start, last = st.sampled_from(["", "/", "./"]), st.sampled_from(names + FILES)
    pattern = st.tuples(start, folders, last).map("".join)
    return st.lists(pattern.filter(lambda it: "**/**" not in it), min_size=1, max_size=2)


def matched(stated, tracked):
    return set(wcmatch.globfilter(tracked, convert_to_globs(stated, tracked), flags=FLAGS))


def governed(stated, tracked):
    return {file for file in tracked if any_covers(stated, file)}


@settings(max_examples=100)
@given(patterns(FOLDERS + WILD), files(FOLDERS))
def test_a_host_matches_exactly_the_governed_files(stated, tracked):
    assert matched(stated, tracked) == governed(stated, tracked)


@given(patterns(["a", "*", *ODD]), files(["a", *ODD]))
def test_no_governed_file_is_lost_to_an_odd_name(stated, tracked):
    assert matched(stated, tracked) >= governed(stated, tracked)


@given(st.lists(st.text("a/*[]-,\"'\\\n#:&{} é\u2028", min_size=1, max_size=8), max_size=3))
def test_no_pattern_adds_a_field_or_a_glob_to_the_front_matter(stated):
    globs = convert_to_globs(stated, [])
    copilot, cursor, claude = (
        HOSTS[name].rules.build_front_matter(globs, []) for name in ("copilot", "cursor", "claude")
    )
    assert yaml.safe_load("\n".join(copilot)) == {"applyTo": ",".join(globs)}
    assert not re.search(r"""---|[,"'\n#:{}]""", "".join(globs))
    if globs != ["**"]:
        assert cursor[0].removeprefix("globs: ").split(",") == globs
        assert len(yaml.safe_load("\n".join(claude))["paths"]) == len(globs)
