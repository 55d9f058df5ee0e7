"""The files of a new store, read back as kontext and git would read them."""

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.knowledge.settings_reader import parse_settings
from kontext.domain.setup.first_store import ATTRIBUTES_FILE, SETTINGS_FILE, plan_first_files

UNION = b"confirmations.log merge=union"
names = st.text("ab #=é'", min_size=1, max_size=4).map(lambda name: f"x{name}x")
folders = st.lists(names, min_size=1, max_size=3).map("/".join)
lines = st.lists(st.sampled_from([b"*.md text", b"", b"# a comment", UNION]), max_size=4)


@given(folders)
def test_the_settings_name_the_adopted_folder_and_come_last(folder):
    files = plan_first_files(folder, b"")
    settings, findings = parse_settings(SETTINGS_FILE, files[SETTINGS_FILE])
    assert not findings and settings.kinds["decision"].path == folder
    assert list(files)[-1] == SETTINGS_FILE


@given(lines, st.sampled_from([b"\n", b"\r\n"]), st.booleans())
def test_the_attributes_keep_their_lines_and_gain_the_merge_rule_once(present, end, is_ended):
    before = end.join(present) + end * is_ended
    after = plan_first_files(None, before).get(ATTRIBUTES_FILE, before)
    assert after.startswith(before)
    assert after.splitlines().count(UNION) == max(present.count(UNION), 1)
    assert ATTRIBUTES_FILE not in plan_first_files(None, after)
