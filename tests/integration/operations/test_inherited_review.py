"""Inherited rules in a review, and what a moved gitlink brings."""

import json

from tests.integration.operations.test_inheritance import at, service, template
from tests.integration.program import kontext
from tests.repos import commit, entry, git, save

__all__ = ["service", "template"]
BREAKING = {"src/a.py": "now = localtime()\n"}


def broken(root, **options):
    return [(each.ref, each.file) for each in at(root).review(**options).unwrap().violations]


def test_an_inherited_rule_is_enforced_in_a_fresh_worktree_and_after_an_edit(service):
    fresh = service.parent / "fresh"
    git(service, "worktree", "add", "-b", "fresh", fresh)
    save(fresh, BREAKING | {"src/b.py": "localtime()  # kontext: allow org/utc\n"})
    assert broken(fresh) == [("kx:org/utc", "src/a.py")]
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(fresh)}
    event |= {"tool_name": "Edit", "tool_input": {"file_path": str(fresh / "src/a.py")}}
    assert "breaks" in kontext(fresh, "hook", "--host", "claude", stdin=json.dumps(event)).stdout


def test_a_change_cannot_quietly_switch_off_an_inherited_rule(service):
    git(service, "checkout", "-b", "work")
    save(service, BREAKING | {".ai/kontext.toml": ""})
    (service / "org/.ai/decisions/utc.md").unlink()
    assert broken(service) == [("kx:org/utc", "src/a.py")]
    git(service / "org", "checkout", ".")
    git(service, "checkout", ".ai")
    save(service, entry("local", "Local", "src/**", supersedes="[org/utc]"))
    review = at(service).review().unwrap()
    lifted = review.knowledge[0]
    assert not review.violations and (lifted.ref, lifted.lifts_rules) == ("kx:org/utc", True)
    assert lifted.how.endswith("it lifts 1 violation")
    (service / ".ai/decisions/local.md").unlink()
    commit(service / "org", "Retire it", entry("utc", "UTC", status="deprecated"))
    review = at(service).review().unwrap()
    assert "1 rule lifted, letting 1 violation through" in str(review)
    assert review.knowledge[0].how.endswith("it lifts 1 violation")


def test_a_bump_lists_what_changed_upstream_and_what_rested_on_it(service):
    own = entry("local", "Local", "src/**", supersedes="[org/typed]")
    commit(service, "Differ", own | entry("jobs", "Jobs", "src/**", "As [[org/queues]] says."))
    git(service, "checkout", "-b", "bump")
    upstream = entry("typed", "Python is strictly typed", '"*.py"')
    upstream |= entry("streams", "Streams", '"*.py"', supersedes="[queues]", forbid="[queue]")
    commit(service / "org", "Decide", upstream)
    save(service, {"src/a.py": "import queue\n"})
    changes = [
        ("kx:org/queues", "retired"),
        ("kx:org/typed", "edited"),
        ("kx:org/streams", "added"),
    ]
    for staged in (False, True):
        report, review = at(service).prepare_commit().unwrap(), at(service).review(staged=staged)
        for listed, answer in (
            (report.upstream, report),
            (review.unwrap().knowledge, review.unwrap()),
        ):
            assert [(each.ref, each.change) for each in listed] == changes
            assert "kx:local Local - it overrides kx:org/typed, which is edited" in str(answer)
            assert "kx:jobs Jobs - it rests on kx:org/queues, which is retired" in str(answer)
        assert [each.ref for each in review.unwrap().violations] == ["kx:org/streams"]
        git(service, "add", "--all")
    commit(service, "Bump")
    assert "kx:jobs [rests on superseded org/queues]" in at(service).brief(["src"]).unwrap().text
