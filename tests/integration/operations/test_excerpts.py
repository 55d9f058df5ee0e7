"""Lines that are cut out of a file are judged by the whole file, wherever they are shown."""

import base64
import hashlib

import pytest

import kontext
from tests.integration import program
from tests.repos import add_submodule, commit, entry, git, new_repo, save

PASSWORD = "Tq7hW2nR" + "c9YbK4dF"
SETTINGS = (
    f"env:\n  - name: DB_PASSWORD\n    value: {PASSWORD}\n  - name: REGION\n    value: north\n"
)
KEY_LINES = [base64.b64encode(hashlib.sha384(bytes([n])).digest()).decode() for n in range(12)]
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----", ""])
RULE = entry("no-literals", "No literals", "'**'", forbid="['value: ']")
HIDDEN = "value: [redacted: password]"


def at(root):
    return kontext.open(root).unwrap()


def quoting(line, revision="HEAD", path="app.yaml"):
    body = f"Why.\n\n## Evidence\n\n`{path}:3`\n\n```yaml\n{line}\n```"
    refs = {"external_refs": f'["code:app@{revision}:app.yaml#L3-3"]'} if revision else {}
    return entry("set", "Set it", body=body, **refs)


def secrets_found(root, **options):
    problems = at(root).check(**options).unwrap().problems
    return [each.line for each in problems if "secret" in each.message]


@pytest.fixture
def app(tmp_path):
    return new_repo(tmp_path / "app", RULE | {"app.yaml": SETTINGS, "key.txt": KEY})


def test_evidence_is_redacted_and_still_found_in_its_file(app):
    given = ["app.yaml:3", "app.yaml:5", "key.txt:5-7"]
    captured = at(app).capture("decision", "Set it", evidence=given, promote=True).unwrap()
    staged = git(app, "diff", "--cached")
    assert HIDDEN in staged and "value: north" in staged
    assert not any(secret in staged for secret in (PASSWORD, *KEY_LINES))
    assert "2 secrets redacted" in str(captured)
    assert "evidence changed" not in captured.entries[0].marks
    assert at(app).check().unwrap().passed


def test_the_words_around_a_quote_do_not_repeat_its_secret(app):
    said = f"We use {PASSWORD}"
    at(app).capture("decision", said, body=said, evidence=["app.yaml:3"], promote=True).unwrap()
    staged = git(app, "diff", "--cached")
    assert PASSWORD.lower() not in staged.lower() and "We use [redacted: password]" in staged
    refusal = at(app).capture("decision", "T", forbid=[PASSWORD], evidence=["app.yaml:5"]).failure()
    assert refusal.code == "bad_pattern"


@pytest.mark.parametrize(("old", "new"), [("Evidence", "Proof"), ("```", "")])
def test_check_finds_a_quoted_secret_wherever_the_entry_has_it(app, old, new):
    [(file, text)] = quoting(f"value: {PASSWORD}").items()
    save(app, {file: text.replace(old, new)})
    assert secrets_found(app) == [14]
    assert PASSWORD not in at(app).read("kx:set").unwrap().text


def test_an_allowed_value_is_quoted(app):
    save(app, {".ai/kontext.toml": f'[secrets]\nallow = ["{PASSWORD}"]\n'})
    at(app).capture("decision", "Set it", evidence=["app.yaml:3"], promote=True).unwrap()
    assert PASSWORD in git(app, "diff", "--cached") and at(app).check().unwrap().passed


def test_a_commits_message_is_judged_before_it_is_cut(app):
    commit(app, f"Rotate\n\n{KEY}")
    captured = at(app).capture("decision", "Rotate", evidence=["HEAD"]).unwrap()
    shown = str(at(app).read(captured.ref).unwrap()) + str(at(app).read("git:HEAD").unwrap())
    assert "Rotate" in shown and not any(line in shown for line in KEY_LINES)


@pytest.mark.parametrize(
    "later",
    [
        {},
        {"app.yaml": "# moved down\n\n" + SETTINGS},
        {"app.yaml": "env: []\n"},
        {"app.yaml": SETTINGS.replace(PASSWORD, "${FROM_VAULT}")},
    ],
)
def test_check_finds_a_stored_quote_whatever_became_of_its_lines(app, later):
    then = git(app, "rev-parse", "--short", "HEAD")
    commit(app, "Change", later)
    save(app, quoting(f"value: {PASSWORD}", then))
    git(app, "add", "--all")
    assert secrets_found(app) == secrets_found(app, staged=True) == [14]
    assert not at(app).check().unwrap().passed


def test_check_follows_lines_into_another_file_and_a_submodule(app, tmp_path):
    git(app, "mv", "app.yaml", "moved.yaml")
    commit(app, "Move", quoting(f"value: {PASSWORD}", "0123456789ab"))
    assert secrets_found(app) == [14]
    outer = new_repo(tmp_path / "outer")
    add_submodule(outer, new_repo(tmp_path / "lib", {"app.yaml": SETTINGS}), "lib")
    save(outer, quoting(f"value: {PASSWORD}", path="lib/app.yaml") | {"lib/app.yaml": ""})
    assert secrets_found(outer) == [14]


def test_check_takes_a_caption_for_a_reference_and_passes_a_harmless_line(app):
    save(app, quoting(f"value: {PASSWORD}", None))
    assert secrets_found(app) == [13]
    save(
        app,
        quoting("database: northwind7")
        | {"app.yaml": 'password: "northwind7"\n\ndatabase: northwind7\n'},
    )
    assert secrets_found(app) == []


def test_a_stored_quote_is_not_read_or_found(app):
    save(app, quoting(f"value: {PASSWORD}"))
    assert HIDDEN in at(app).read("kx:set").unwrap().text
    assert at(app).read(".ai/decisions/set.md:14").unwrap().text == HIDDEN
    [hit] = at(app).search("value", kinds=["decision"]).unwrap().hits
    assert HIDDEN in hit.snippet


def test_a_candidate_whose_quote_has_become_a_secret_is_neither_shown_nor_staged(app):
    save(app, {"app.yaml": SETTINGS.replace("DB_PASSWORD", "BUILD")})
    captured = at(app).capture("decision", "Set it", evidence=["app.yaml:3"]).unwrap()
    assert PASSWORD in at(app).read(captured.ref).unwrap().text
    save(app, {"app.yaml": SETTINGS})
    assert HIDDEN in at(app).inbox().unwrap().items[0].quoted
    assert HIDDEN in at(app).read(captured.ref).unwrap().text
    at(app).promote([captured.id]).unwrap()
    assert HIDDEN in git(app, "diff", "--cached")


def test_review_judges_a_changed_line_by_the_lines_that_did_not_change(app):
    def lines(**options):
        return [each.text for each in at(app).review(**options).unwrap().violations]

    changed = SETTINGS.replace(PASSWORD, PASSWORD[::-1]).replace("north", "south")
    save(app, {"app.yaml": changed.replace("\n", "\r\n")})
    assert lines(base="HEAD") == [HIDDEN, "value: south"]
    git(app, "add", "--all")
    save(app, {"app.yaml": changed.replace("DB_PASSWORD", "BUILD")})
    assert lines(staged=True) == [HIDDEN, "value: south"]
    hook = program.kontext(app, "hook", "pre-commit")
    assert HIDDEN in hook.stdout + hook.stderr
    git(app, "commit", "--message", "Change")
    replayed = at(app).review(replay="no-literals").unwrap().replay.commits
    assert [each.violations[0].text for each in replayed] == [HIDDEN, HIDDEN]


def test_review_reads_a_submodules_file_at_its_pin(app, tmp_path):
    add_submodule(app, new_repo(tmp_path / "lib", {"a": "a\n"}), "lib")
    commit(app / "lib", "Set", {"app.yaml": SETTINGS})
    git(app, "add", "lib")
    for options in ({"staged": True}, {"base": "HEAD"}):
        found = at(app).review(**options).unwrap().violations
        assert [each.text for each in found] == [HIDDEN, "value: north"]


def test_a_line_of_a_file_too_large_to_judge_is_reported_without_its_text(app):
    save(app, {"big.yaml": SETTINGS + "#" * 1024 * 1024})
    found = at(app).review(base="HEAD").unwrap().violations
    assert [(each.line, each.text) for each in found] == [(3, ""), (5, "")]


def test_read_keeps_the_numbers_of_lines(app):
    save(app, {"both.txt": KEY + SETTINGS})
    assert at(app).read("both.txt:6").unwrap().text == "[redacted: private-key]"
    assert at(app).read("both.txt:17").unwrap().text.strip() == HIDDEN
    assert at(app).read("both.txt:19").unwrap().text.strip() == "value: north"
    whole = at(app).read("both.txt", offset=100).unwrap().text
    assert not any(secret in whole for secret in (PASSWORD, *KEY_LINES))


def test_snippets_and_leads(app):
    rule = f"- name: DB_PASSWORD\n  value: {PASSWORD}\n"
    key = KEY.replace("\n", "\n\n", 1).replace("\n-----END", "\nNever edit `app.yaml`.\n-----END")
    commit(app, "Document", {"docs/a.md": f"# Setting\n\n{rule}", "AGENTS.md": f"# Rules\n\n{key}"})
    [hit] = at(app).search("value", kinds=["doc"]).unwrap().hits
    assert HIDDEN in hit.snippet
    shown = str(at(app).search("never edit").unwrap()) + str(at(app).learn().unwrap())
    assert not any(line in shown for line in KEY_LINES)
