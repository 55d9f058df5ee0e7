import json
import os
import shutil
import subprocess
import sys

import pytest

import kontext as library
from kontext.domain.hosts.registry import HOSTS
from tests.integration.program import answer, error, kontext
from tests.repos import commit, git, new_repo, save


@pytest.fixture
def root(tmp_path):
    return new_repo(tmp_path / "repo")


def test_every_host_connects_once_and_status_lists_it(root):
    workspace = library.open(root).unwrap()
    for host in HOSTS:
        assert workspace.connect(host, hooks=True).unwrap().changes[0].action == "create"
    assert git(root, "status", "--porcelain") == ""
    for host in HOSTS:
        workspace.connect(host, write=True, hooks=True).unwrap()
    commit(root, "Connect")
    for host in HOSTS:
        again = workspace.connect(host, write=True, hooks=True).unwrap()
        assert {change.action for change in again.changes} == {"keep"}
    assert git(root, "status", "--porcelain") == ""
    assert git(root, "grep", "-F", "-e", root, "-e", sys.prefix, check=False) == ""
    status = workspace.status().unwrap()
    assert [(each.host, each.hooks) for each in status.hosts] == [
        (name, host.hooks is not None) for name, host in HOSTS.items()
    ]
    assert not status.problems


def test_the_change_is_printed_without_a_neighbours_token(root):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    save(root, {".mcp.json": json.dumps({"mcpServers": {"hub": {"env": {"TOKEN": token}}}})})
    printed = kontext(root, "connect", "claude").stdout
    assert '"kontext"' in printed and "--write" in printed and token not in printed


def test_one_bad_file_leaves_all_untouched(root):
    save(root, {".claude/settings.json": '{\n  "hooks": oops\n}'})
    refusal = error(root, "connect", "claude", "--write", "--hooks")
    assert ".claude/settings.json" in refusal["message"] and "line 2" in refusal["message"]
    assert not (root / ".mcp.json").exists()
    assert [problem["code"] for problem in answer(root, "status")["problems"]] == ["bad_config"]


def test_a_failed_write_takes_back_the_one_before(root):
    save(root, {".claude": "a file where the folder should be"})
    assert error(root, "connect", "claude", "--write", "--hooks")["code"] == "io_error"
    assert not (root / ".mcp.json").exists()


def test_opencode_uses_the_file_that_is_there(root):
    save(root, {"opencode.jsonc": "// mine\n"})
    answer(root, "connect", "opencode", "--write")
    comment, text = (root / "opencode.jsonc").read_text().split("\n", 1)
    assert comment == "// mine" and not (root / "opencode.json").exists()
    assert json.loads(text) == {
        "mcp": {"kontext": {"type": "local", "command": ["kontext", "mcp"]}}
    }


def test_links_are_followed_only_within_the_checkout(root, tmp_path):
    save(tmp_path, {"repo/CLAUDE.md": "Mine.", "theirs.json": "{}"})
    (root / "AGENTS.md").symlink_to("CLAUDE.md")
    (root / ".mcp.json").symlink_to("../theirs.json")
    answer(root, "connect", "agents-md", "--write")
    assert (root / "AGENTS.md").is_symlink()
    assert (root / "CLAUDE.md").read_text().startswith("Mine.\n\n<!-- kontext:begin -->")
    assert "symlink" in error(root, "connect", "claude", "--write")["message"]
    assert (tmp_path / "theirs.json").read_text() == "{}"
    assert answer(root, "status")["problems"] == []


def test_each_problem_is_mended_by_its_command(root):
    answer(root, "connect", "cursor", "--write", "--hooks")
    answer(root, "hooks", "install")
    hooks = json.loads((root / ".cursor/hooks.json").read_text())
    del hooks["hooks"]["sessionStart"]
    stale = {"mcpServers": {"kontext": {"command": "/gone/kontext", "args": ["mcp"]}}}
    save(root, {".cursor/hooks.json": json.dumps(hooks), ".mcp.json": json.dumps(stale)})
    (root / ".git/hooks/pre-commit").chmod(0o644)
    problems = answer(root, "status")["problems"]
    assert [p["code"] for p in problems] == ["stale_config", "incomplete_hooks", "broken_git_hook"]
    for problem in problems:
        answer(root, *problem["hint"].removeprefix("Run: kontext ").split())
    assert answer(root, "status")["problems"] == []


def test_a_released_hook_is_flagged_and_once_mended_is_harmless_without_kontext(root):
    group = {"hooks": [{"type": "command", "command": "kontext hook --host claude"}]}
    server = {"command": "kontext", "args": ["mcp"]}
    save(root, {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [group]}})})
    save(root, {".mcp.json": json.dumps({"mcpServers": {"kontext": server}})})
    workspace = library.open(root).unwrap()
    before = workspace.status().unwrap()
    assert [each.code for each in [*before.problems, *before.notes]] == [
        "unguarded_hook",
        "unset_option",
    ]
    workspace.connect("claude", write=True, hooks=True).unwrap()
    after = workspace.status().unwrap()
    assert not after.problems and not after.notes
    events = json.loads((root / ".claude/settings.json").read_text())["hooks"].values()
    [command] = {each["command"] for [group] in events for each in group["hooks"]}
    ran = subprocess.run(["/bin/sh", "-c", command], env={"PATH": str(root)}, capture_output=True)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("host", "saved", "is_read"),
    [
        ("claude", b"// ours\n{}", False),
        ("gemini", b"// ours\n{}", True),
        ("gemini", b'{"ui": {},}', False),
        ("vscode", b'{"inputs": [],}', True),
        ("codex", "# ours\n".encode("utf-16"), False),
    ],
)
def test_a_host_that_would_reject_its_file_is_not_connected(root, host, saved, is_read):
    save(root, {HOSTS[host].files[0]: saved})
    workspace, codes = library.open(root).unwrap(), [] if is_read else ["rejected_config"]
    assert [note.code for note in workspace.connect(host, write=True).unwrap().notes] == codes
    status = workspace.status().unwrap()
    assert [problem.code for problem in status.problems] == codes
    assert [each.host for each in status.hosts] == [host] * is_read


@pytest.mark.parametrize("host", ["copilot", "vscode"])
def test_a_shared_file_of_hooks_connects_only_the_host_that_was_asked_for(root, host):
    workspace = library.open(root).unwrap()
    workspace.connect(host, write=True, hooks=True).unwrap()
    assert list(map(str, workspace.status().unwrap().hosts)) == [f"{host} (with hooks)"]


def test_somebody_elses_plugin_is_not_overwritten(root):
    save(root, {".opencode/plugins/kontext.js": "export const Mine = async () => ({});\n"})
    refused = library.open(root).unwrap().connect("opencode", write=True, hooks=True).failure()
    assert "did not write" in refused.message


def test_status_notices_that_hosts_cannot_find_kontext(root, monkeypatch):
    answer(root, "connect", "gemini", "--write")
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    [problem] = library.open(root).unwrap().status().unwrap().problems
    assert problem.code == "not_on_path" and "gemini" in problem.message


def server_file(host, words):
    """A host's file whose `kontext` server has this command, and an environment of its own."""
    host = HOSTS[host]
    if host.name == "codex":
        lines = ["[mcp_servers.kontext]", f'command = "{words[0]}"', f"args = {words[1:]}"]
        return {host.files[0]: "\n".join([*lines, 'env = { MINE = "1" }', ""])}
    server = {"command": words[0], "args": words[1:]}
    if host.has_one_command_list:
        server = {"type": "local", "command": words}
    server["env"] = {"MINE": "1"}
    return {host.files[0]: json.dumps({host.servers_key: {"kontext": server}})}


@pytest.mark.parametrize("wrapper", ["/home/dana/bin/serve.sh", "kontext-wrapper"])
def test_a_wrapper_that_only_a_teammate_has_is_not_replaced(root, wrapper):
    commit(root, "Wrap", server_file("claude", [wrapper]))
    refusal = library.open(root).unwrap().connect("claude", write=True).failure()
    assert refusal.code == "would_lose_text" and not git(root, "status", "--porcelain")


@pytest.mark.parametrize("host", [name for name, host in HOSTS.items() if not host.instructions])
def test_a_wrapper_is_kept_while_it_runs_and_shown_when_it_does_not(root, host):
    file = root / HOSTS[host].files[0]
    commit(root, "Wrap", {"serve.sh": "#!/bin/sh\n", **server_file(host, ["./serve.sh", "--ours"])})
    workspace = library.open(root).unwrap()

    refusal = workspace.connect(host, write=True, hooks=True).failure()

    assert refusal.code == "would_lose_text" and "./serve.sh --ours" in refusal.message
    assert not git(root, "status", "--porcelain")
    assert [problem.code for problem in workspace.status().unwrap().problems] == ["stale_config"]
    (root / "serve.sh").chmod(0o755)

    connected = workspace.connect(host, write=True, hooks=True).unwrap()

    assert [note.code for note in connected.notes] == ["custom_command"]
    assert all(word in file.read_text() for word in ("./serve.sh", "--ours", "MINE"))
    assert not workspace.status().unwrap().problems


@pytest.mark.parametrize("words", [["kontext", "--allow", ".."], ["no-such-runner", "serve"]])
def test_arguments_of_a_broken_command_are_not_dropped(root, words):
    commit(root, "Configure", server_file("claude", words))
    refusal = library.open(root).unwrap().connect("claude", write=True).failure()
    assert " ".join(words) in refusal.message and not git(root, "status", "--porcelain")


@pytest.mark.parametrize("host", ["codex", "opencode"])
def test_a_kontext_that_is_gone_is_replaced_and_its_arguments_stay(root, host):
    save(root, server_file(host, ["/gone/kontext", "mcp", "--allow"]))
    [note] = library.open(root).unwrap().connect(host, write=True).unwrap().notes
    text = (root / HOSTS[host].files[0]).read_text()
    assert "/gone/kontext" in note.message and "/gone" not in text and "--allow" in text


@pytest.mark.parametrize(
    ("host", "file", "old", "new"),
    [
        ("agents-md", "AGENTS.md", "\n- ", "\n- Ask Dana.\n- "),
        ("agents-md", "AGENTS.md", "Before you commit", "Before you push"),
        ("opencode", ".opencode/plugins/kontext.js", "30000", "90000"),
        ("opencode", ".opencode/plugins/kontext.js", "// Written", "// Ours.\n// Written"),
    ],
)
def test_an_edited_block_or_plugin_is_kept(root, host, file, old, new):
    workspace, file = library.open(root).unwrap(), root / file
    workspace.connect(host, write=True, hooks=True).unwrap()
    file.write_text(edited := file.read_text().replace(old, new, 1))
    notes = workspace.connect(host, write=True, hooks=True).unwrap().notes
    assert file.read_text() == edited and "edit_kept" in [note.code for note in notes]
    assert not workspace.status().unwrap().problems


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_released_plugin_is_updated_without_complaint(root, newline):
    workspace, file = library.open(root).unwrap(), root / ".opencode/plugins/kontext.js"
    workspace.connect("opencode", write=True, hooks=True).unwrap()
    current = file.read_text()
    released = current.replace("leaves an edited file as it is", "replaces any change")
    file.write_text(released, newline=newline)
    assert released != current and not workspace.status().unwrap().problems
    assert not workspace.connect("opencode", write=True, hooks=True).unwrap().notes
    assert file.read_text() == current


def test_a_long_edited_git_hook_survives_installing_and_uninstalling(root):
    answer(root, "hooks", "install")
    hook = root / ".git/hooks/pre-commit"
    hook.write_text(edited := hook.read_text() + "# Ours.\n" * 10_000)
    hook.chmod(0o644)
    answer(root, "hooks", "install")
    answer(root, "hooks", "uninstall")
    assert hook.with_suffix(".old-1").read_text() == edited
