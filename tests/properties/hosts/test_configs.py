import json
import re
import subprocess
import tomllib
from functools import partial
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st
from returns.pipeline import is_successful

from kontext.domain.hosts import jsonc
from kontext.domain.hosts.connections import explain_rejection
from kontext.domain.hosts.hook_edits import merge_hooks
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.hosts.server_edits import Merge, find_server_program, merge_bytes, merge_server

SERVER = {"command": "kontext", "args": ["mcp"]}
IN_CURSOR = SERVER | {"args": ["-C", "${workspaceFolder}", "mcp"]}
GAPS = ["", " ", "\n", "\r\n\t", " // } no, \n", "/* ,\n] */", "\n    "]
names = st.sampled_from(["mcpServers", "other", "a//b", "é"])
values = st.recursive(
    st.sampled_from([None, True, 1.5, "/* text */", 'say "}"']),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


def typed(value, rng):
    """The value as a person might have typed it."""
    if isinstance(value, dict):
        ends = "{}"
        parts = [f"{json.dumps(k)}{rng.choice(GAPS)}:{typed(v, rng)}" for k, v in value.items()]
    elif isinstance(value, list):
        ends, parts = "[]", [typed(item, rng) for item in value]
    else:
        return rng.choice(GAPS) + json.dumps(value) + rng.choice(GAPS)
    inside = ",".join(rng.choice(GAPS) + part for part in parts)
    comma = rng.choice(["", ","]) if parts else ""
    return ends[0] + inside + comma + rng.choice(GAPS) + ends[1] + rng.choice(GAPS)


def only_adds(before, after):
    remaining = iter(after)
    return all(char in remaining for char in before)


def connect(host, text, presence="runs"):
    return merge_server(HOSTS[host], presence, text).map(lambda merged: merged.text)


@given(values, st.randoms())
def test_reads_what_json_reads_whatever_the_comments(value, rng):
    assert jsonc.parse(typed(value, rng)).unwrap().value == value


@given(st.dictionaries(names, values, max_size=3), st.randoms())
def test_connecting_only_adds_and_does_so_once(document, rng):
    before = typed(document, rng)
    connected = connect("cursor", before)
    servers = document.get("mcpServers")
    assert is_successful(connected) == (servers is None or isinstance(servers, dict))
    if is_successful(connected):
        after = connected.unwrap()
        wanted = document | {"mcpServers": (servers or {}) | {"kontext": IN_CURSOR}}
        assert jsonc.parse(after).unwrap().value == wanted
        assert only_adds(before.replace("null", ""), after)
        assert connect("cursor", after).unwrap() == after


@given(st.dictionaries(names, values, max_size=3), st.sampled_from([None, 2, "\t"]))
def test_plain_json_stays_plain(document, indent):
    before = json.dumps(document | {"mcpServers": {"x": {}}}, indent=indent)
    assert json.loads(connect("cursor", before).unwrap())["mcpServers"]["kontext"] == IN_CURSOR


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_keeps_encoding_line_ends_tabs_and_the_comment_on_its_line(encoding):
    before = '{\r\n\t"mcpServers": {\r\n\t\t"a": {} // café\r\n\t}\r\n}'
    merge = partial(merge_server, HOSTS["gemini"], "runs")
    after, _ = merge_bytes(before.encode(encoding), merge).unwrap()
    assert after == (
        '{\r\n\t"mcpServers": {\r\n\t\t"a": {}, // café\r\n\t\t"kontext": {\r\n'
        '\t\t\t"command": "kontext",\r\n\t\t\t"args": ["mcp"]\r\n\t\t}\r\n\t}\r\n}'
    ).encode(encoding)


@pytest.mark.parametrize(
    ("host", "text", "cause"),
    [
        ("claude", '{\n"a": 1\n"b": 2}', "line 3"),
        ("claude", "{'a': 1}", "double quotes"),
        ("claude", '{"a": 1} /* open', "end of the file"),
        ("claude", '{"a": \f}', "a value"),
        ("claude", "[]", "not an object"),
        ("claude", "[" * 100_000, "limit of 64"),
        ("claude", '{"mcpServers": {"kontext": {"url": "x"}}}', "remote server"),
        ("vscode", '{"servers": []}', "`servers` is not an object"),
        ("codex", "model = \n", "line 1"),
        ("agents-md", "<!-- kontext:begin -->\nMine.\n", "kontext:end"),
    ],
    ids=lambda value: value[:20],
)
def test_names_the_cause(host, text, cause):
    assert cause in connect(host, text).failure()


@pytest.mark.parametrize(
    ("server", "wanted"),
    [
        (SERVER, IN_CURSOR),
        (
            {"command": "uvx", "args": ["--from", "../kontext", "kontext", "mcp"]},
            {"args": ["--from", "../kontext", "kontext", *IN_CURSOR["args"]]},
        ),
        ({"command": "kontext", "args": ["-C", "a", "mcp", "--allow", ".."]}, {}),
        ({"command": "/gone/kontext", "args": ["-C", "a", "mcp"]}, {"command": "kontext"}),
        ({"command": "/gone/old", "env": {"A": "1"}}, IN_CURSOR),
        ({"command": "kontext", "args": ["serve"]}, IN_CURSOR),
        ({"command": "kontext mcp"}, IN_CURSOR),
        ({"command": "kontext", "args": ["mcp", 5]}, {"args": [*IN_CURSOR["args"], 5]}),
        ({"command": "sh", "args": ["serve.sh"], "timeout": 9}, {}),
        ({"command": "${workspaceFolder}/serve.sh"}, {}),
        ({"command": "./kontext", "args": ["mcp"], "cwd": "tools"}, {}),
    ],
)
def test_keeps_a_chosen_command_and_mends_a_stale_one(server, wanted):
    before = json.dumps({"mcpServers": {"kontext": server}})
    program = find_server_program(HOSTS["cursor"], before)
    after = connect("cursor", before, "absent" if re.search("[/ ]", program) else "runs").unwrap()
    assert json.loads(after)["mcpServers"]["kontext"] == server | wanted


@pytest.mark.parametrize(
    "before",
    [
        "",
        '# mine\r\nmodel = "x" # why',
        '[mcp_servers.a]\ncommand = "a"\n\n[features]\nb = true\n',
        'mcp_servers = { a = { command = "a" } } # inline\n',
        'mcp_servers.a.command = "a"\n',
        "[mcp_servers.kontext] # half\nenabled = true\n[z]\n",
        '[mcp_servers.kontext]\ncommand = "kontext"\nargs = ["mcp"]\n',
        'mcp_servers.kontext.tools.ctx_capture.approval_mode = "prompt"\n',
        "[mcp_servers.kontext]\ntools = { ctx_read = {} }\n",
    ],
)
def test_toml_keeps_the_rest(before):
    after = connect("codex", before).unwrap()
    wanted = tomllib.loads(before or HOSTS["codex"].preamble)
    wanted.setdefault("mcp_servers", {}).setdefault("kontext", {}).update(SERVER)
    wanted["mcp_servers"]["kontext"]["omit_tools_from"] = ["deferred"]
    tools = wanted["mcp_servers"]["kontext"].setdefault("tools", {})
    tools.setdefault("ctx_capture", {}).setdefault("approval_mode", "approve")
    assert tomllib.loads(after) == wanted
    assert only_adds(before, after) and connect("codex", after).unwrap() == after
    assert "\r" not in before or not re.search("[^\r]\n", after)


@pytest.mark.parametrize("host", ["claude", "codex", "copilot", "cursor", "gemini"])
def test_hooks_join_the_others_once(host):
    hooks, theirs = HOSTS[host].hooks, {"command": "lint"}
    before = json.dumps({"hooks": {name: [theirs] for name in hooks.events}})
    after = merge_hooks(hooks, before).unwrap().text
    for first, ours in json.loads(after)["hooks"].values():
        assert first == theirs and f"kontext hook --host {host}" in json.dumps(ours)
    assert merge_hooks(hooks, after).unwrap() == Merge(after, True)


@pytest.mark.parametrize(
    ("matcher", "neighbours", "matchers"),
    [
        ("Read|Edit|Write", [], ["Read|Edit|Write|NotebookEdit|Bash"]),
        ("Read|Edit|Write", [{"command": "lint"}], ["Read|Edit|Write", ANY]),
        ("Edit", [], ["Edit"]),
    ],
)
def test_a_released_hook_is_mended_in_place(matcher, neighbours, matchers):
    hooks, old = HOSTS["claude"].hooks, {"command": "uvx kontext hook --host claude", "timeout": 5}
    before = {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [*neighbours, old]}]}}
    merged = merge_hooks(hooks, json.dumps(before)).unwrap()
    groups = json.loads(merged.text)["hooks"]["PreToolUse"]
    assert merged.can_fail and [group["matcher"] for group in groups] == matchers
    mended = old | {"command": "uvx kontext hook --host claude 2>/dev/null; exit 0"}
    assert groups[0]["hooks"] == [*neighbours, mended]
    assert merge_hooks(hooks, merged.text).unwrap() == Merge(merged.text, True)


@given(values, st.randoms())
def test_a_strict_host_rejects_what_json_rejects(value, rng):
    text = typed(value, rng)
    try:
        is_plain = json.loads(text) == value
    except ValueError:
        is_plain = False
    assert (explain_rejection(text.encode(), HOSTS["claude"].rejects) is None) == is_plain


@pytest.mark.parametrize("before", ["", "\x1c", "No newline", "Old Mac\r", "\n\n"])
def test_the_marked_block_is_added_once(before):
    after = connect("agents-md", before).unwrap()
    assert after.startswith(before) and connect("agents-md", after).unwrap() == after


def test_an_empty_block_is_filled_in_place():
    before = "# Mine\n<!-- kontext:begin -->\n\n<!-- kontext:end -->\nAlso mine"
    after = connect("agents-md", before).unwrap()
    assert after.startswith("# Mine\n<!--") and after.endswith("-->\nAlso mine")
    assert "kontext brief" in after


@pytest.mark.parametrize("line", ["{gate} && {ours}", "{ours} && {gate}", "{ours}; {gate} # why"])
@pytest.mark.parametrize("status", [0, 2])
def test_a_persons_command_beside_the_hook_keeps_its_verdict(line, status):
    hooks, gate = HOSTS["claude"].hooks, f"(echo checked >&2 && exit {status})"
    old = {"command": line.format(gate=gate, ours='"${BIN}"/kontext hook --host claude')}
    merged = merge_hooks(hooks, json.dumps({"hooks": {"Stop": [{"hooks": [old]}]}})).unwrap()
    command = json.loads(merged.text)["hooks"]["Stop"][0]["hooks"][0]["command"]
    ran = subprocess.run(["/bin/sh", "-c", command], env={"BIN": "/none"}, capture_output=True)
    assert (ran.returncode, ran.stderr) == (status, b"checked\n")
    assert merge_hooks(hooks, merged.text).unwrap() == Merge(merged.text, True)


@pytest.mark.parametrize("tail", ["", ";", " # ours || true", " || exit 2"])
def test_a_mended_hook_succeeds_where_kontext_is_absent(tail):
    hooks, old = HOSTS["claude"].hooks, {"command": f"kontext hook --host claude{tail}"}
    merged = merge_hooks(hooks, json.dumps({"hooks": {"Stop": [{"hooks": [old]}]}})).unwrap()
    command = json.loads(merged.text)["hooks"]["Stop"][0]["hooks"][0]["command"]
    ran = subprocess.run(["/bin/sh", "-c", command], env={"PATH": "/none"}, capture_output=True)
    assert only_adds(old["command"], command)
    assert merged.can_fail and (ran.returncode, ran.stderr) == (0, b"")
    assert merge_hooks(hooks, merged.text).unwrap() == Merge(merged.text, True)
