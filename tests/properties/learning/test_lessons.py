import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.learning import lessons
from kontext.domain.learning.dependencies import DependencySwap, find_swap, parse_dependencies
from kontext.domain.learning.history import is_changelog
from kontext.domain.learning.leads import LONGEST_QUOTE, FoundLead, make_lead_id, rank_leads
from kontext.domain.learning.listing import drop_weak_leads, format_capture_command, present_lead

REVERTED = f"This reverts commit {'a' * 40}."
WHY = "It hung, because the lock must be taken once."


def kind_of(message):
    lesson = None if lessons.is_routine(message) else lessons.find_lesson(message)
    assert lessons.may_teach(message) or not lesson
    return lesson and lesson.kind


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Use Postgres instead of MySQL", "choice"),
        ("Round half to even because audits found a bias", "choice"),
        ("feat(db): switch the queue to Redis", "choice"),
        (f"Release the lock early\n\n{WHY}", "choice"),
        ("Fix the pool\n\nTwo threads shared one socket and the replies were corrupted.", "fix"),
        (f'Revert "Share"\n\n{REVERTED}\n\nIt deadlocked under load.', "revert"),
        ('Revert "Share" because it deadlocks', "revert"),
        (f'Revert "Use a instead of b"\n\n{REVERTED}', None),
        (f'Add logs\n\n* first try\n\n* Revert "first try"\n\n{REVERTED}\n\n* add more logs', None),
        ("chore(deps): replace moment with dayjs", "choice"),
        ("Add a button", None),
        (f"Fix the pool\n\n<!-- {WHY} -->\n\n- [ ] {WHY}", None),
        ("Fix typo: chose, not choose", None),
        ("Bump x from 1 to 2 because of a bug", None),
        (f"Release 1.2\n\n{WHY}", None),
        ("Adopt UUIDs\n\nDecision: uuids", None),
    ],
)
def test_which_messages_teach(message, kind):
    assert kind_of(message) == kind


_TEMPLATE = ["## TEMPLATE", "<!-- TEMPLATE -->", "- [x] TEMPLATE", "Signed-off-by: TEMPLATE"]
_parts = st.tuples(
    st.sampled_from([WHY, "Some other words. " * 25, "Short.", REVERTED, *_TEMPLATE]),
    st.sampled_from(["\n", "\n\n"]),
)


@given(st.lists(_parts, max_size=6))
def test_a_quote_is_a_passage_of_the_message_without_its_template(parts):
    message = "Fix the pool\n\n" + "".join(part + gap for part, gap in parts)
    quote = lessons.choose_quote(message)
    assert quote in message and "TEMPLATE" not in quote and 0 < len(quote) <= LONGEST_QUOTE


@pytest.mark.parametrize(
    ("file", "template"),
    [
        ("requirements-dev.txt", "# pins\n-r base.txt\nNAME[x]>=1\n"),
        ("pyproject.toml", '[project]\nversion = "1"\ndependencies = ["NAME>=1"]\n'),
        ("Cargo.toml", 'edition = "2021"\n[dependencies]\nNAME = { version = "1" }\n'),
        ("web/package.json", '{"version": "1.0.0", "dependencies": {"NAME": "^1.0.0"}}'),
        ("go.mod", "go 1.22\nrequire (\n\tNAME v1.0.0\n\tfor-NAME v1.0.0 // indirect\n)\n"),
        ("Gemfile", "source 'x'\n  gem 'NAME', '~> 1'\n"),
        ("pom.xml", "<dependency><artifactId>NAME</artifactId></dependency>"),
        ("build.gradle.kts", 'implementation("org.x:NAME:1.0")'),
    ],
)
def test_a_swap_is_seen_in_each_manifest_and_an_upgrade_is_not(file, template):
    old, new = (template.replace("NAME", name) for name in ("old", "new"))
    before, after, later = (parse_dependencies(file, t) for t in (old, new, old.replace("1", "2")))
    assert find_swap(before, after) == DependencySwap(("old",), ("new",))
    assert find_swap(before, later) is None


def test_a_changelog_is_no_source_file():
    logs = ["CHANGELOG.md", "HISTORY", "CHANGES/12.bugfix", "releasenotes/notes/a.yaml"]
    assert list(filter(is_changelog, [*logs, "src/history.py", "app/news/views.py"])) == logs


@given(st.lists(st.tuples(st.integers(1, 9), st.sampled_from("ab")), max_size=8))
def test_ranking_loses_no_lead_and_keeps_each_files_order(drawn):
    clues = [FoundLead(str(at), score, "", "", [file]) for at, (score, file) in enumerate(drawn)]
    ranked = list(rank_leads(clues))
    for file in "ab":
        scores = [score for score, its in drawn if its == file]
        assert [each.score for each in ranked if each.paths == [file]] == sorted(scores)[::-1]


@given(st.text("a '\"$`\\\n\x1b;-", min_size=1), st.lists(st.text("a/$ *-", min_size=1)))
def test_a_capture_line_is_one_safe_line(text, files):
    clue = FoundLead(make_lead_id("history", ""), 1, "", f"{text}\n\n{text}", files, text)
    line = format_capture_command(present_lead(clue, None, "", None), None)
    assert line.isprintable()
    assert set(shlex.split(line)[2::2]) <= {"--lead", "--kind", "--title", "--body", "--path"}


def test_a_limit_that_lasts_outweighs_a_slip_and_a_tidying():
    def weight(message):
        return lessons.find_lesson(message).weight

    limit = weight("Fix the upload\n\nS3 does not support renames, so a copy must be made first.")
    assert limit > weight("Fix the upload\n\nIt failed because I forgot a comma by mistake.")
    assert limit > weight("Rename the uploader\n\nThe old name misled, because it also downloads.")


def test_only_a_long_history_loses_its_weak_leads():
    strong, weak = (FoundLead(str(score), score, "", "", ()) for score in (6, 1))
    assert drop_weak_leads([strong, weak]) == [strong, weak]
    assert drop_weak_leads([strong, *[weak] * 60]) == [strong]
    assert drop_weak_leads([weak] * 60) == [weak] * 60
