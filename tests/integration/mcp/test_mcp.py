"""The server over real pipes, with the SDK's own client."""

import json
import os
import re
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.integration.snapshots import assert_matches_snapshot
from tests.repos import commit, entry, git


@asynccontextmanager
async def connected(folder, *arguments, mode="auto"):
    server = StdioServerParameters(
        command="kontext", args=[*arguments] or ["mcp"], cwd=folder, env=dict(os.environ)
    )
    async with Client(server, mode=mode) as client:
        yield client


async def call(client, tool, refused=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == refused, result.content
    return result.content[0].text


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_whole_loop(estate, mode):
    async def converse():
        async with connected(estate.app, mode=mode) as client:
            assert "Money is integer cents" in await call(
                client, "ctx_brief", focus=["lib/invoice.py"]
            )
            filed = await call(
                client,
                "ctx_capture",
                kind="pitfall",
                title="Yen 円",
                body="No cents.",
                paths="lib/invoice.py",
            )
            assert filed.startswith("From submodule billing (branch main), dir: billing\n")
            ref = re.search(r"inbox:\S+", filed)[0]
            assert ref in await call(client, "ctx_search", query="円")
            report = await call(client, "ctx_prepare_commit", promote=[ref], dir="billing")
            assert "Learning: yen-円" in report
            await call(client, "ctx_confirm", ids="kx:billing/cents")

            git(estate.app, "worktree", "add", "-b", "late", estate.base / "late")
            commit(estate.base / "late", "Decide", entry("late", "Made a second ago", "web/**"))
            assert "Made a second ago" in await call(client, "ctx_brief", focus="../late/web")

            resources = (await client.list_resources()).resources
            texts = [(await client.read_resource(each.uri)).contents[0].text for each in resources]
            assert (
                len(texts) == 3
                and texts[0].startswith("# app")
                and texts[1].startswith("kx:sessions")
            )
            prompts = [each.name for each in (await client.list_prompts()).prompts]
            assert prompts == ["commit", "reflect", "bootstrap", "audit"]
            assert (
                "ctx_prepare_commit" in (await client.get_prompt("commit")).messages[0].content.text
            )

    anyio.run(converse)
    assert "\tcents\tagent\t" in (estate.billing / ".ai/confirmations.log").read_text()


def test_arguments_are_lenient_but_never_ignored(shared_estate):
    async def converse():
        async with connected(shared_estate.app) as client:
            spellings = [["web"], "web", '["web"]']
            briefs = {
                await call(client, "ctx_brief", focus=f, budget_tokens="500", dir=None)
                for f in spellings
            }
            assert len(briefs) == 1
            listed = await call(client, "ctx_route", paths="web, billing/{a, b}\nlib", dir="")
            assert [line.split(" -> ")[0] for line in listed.splitlines()] == [
                "web",
                "billing/{a, b}",
                "lib",
            ]
            assert "[id].tsx ->" in await call(client, "ctx_route", paths="[id].tsx")
            bad = [
                ("ctx_brief", {"cwd": "billing"}, "no argument `cwd`"),
                ("ctx_brief", {"focus": [{"a": 1}]}, "a list of strings"),
                ("ctx_read", {}, "`uri` is required"),
                ("ctx_read", {"uri": "x", "level": 9}, "from 0 to 2"),
                ("ctx_route", {"paths": ["a"] * 1001}, "limit of 1,000"),
                ("ctx_inbox", {"dir": "../sdk"}, "outside_workspace: "),
            ]
            for tool, arguments, said in bad:
                assert said in await call(client, tool, refused=True, **arguments)

    anyio.run(converse)


def test_started_nowhere_with_an_unexpanded_variable_it_says_so_and_works(shared_estate):
    async def converse():
        flags = ["-C", "${workspaceFolder}", "mcp", "--allow", str(shared_estate.sdk)]
        async with connected("/", *flags, mode="legacy") as client:
            assert (
                "did not expand" in client.instructions and "no git checkout" in client.instructions
            )
            assert len(client.instructions) < 2000
            assert "Sessions" in await call(client, "ctx_brief", dir=str(shared_estate.app))
            assert "--allow" in await call(
                client, "ctx_inbox", refused=True, dir=str(shared_estate.app)
            )
            assert "empty" in await call(client, "ctx_inbox", dir=str(shared_estate.sdk))

    anyio.run(converse)


def test_the_tool_list_is_small_flat_and_changes_only_on_purpose(shared_estate):
    async def list_tools():
        async with connected(shared_estate.app) as client:
            return (await client.list_tools()).tools

    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in anyio.run(list_tools)]
    compact = json.dumps(tools, separators=(",", ":"))
    assert len(compact) < 7700 and not re.search(r'anyOf|\$ref|"null"', compact)
    assert all("dir" in tool["inputSchema"]["properties"] for tool in tools)
    assert_matches_snapshot("tools.jsonl", "".join(f"{json.dumps(tool)}\n" for tool in tools))


def test_a_running_server_outlives_what_is_done_to_its_cache(estate):
    cache = estate.app / ".git/kontext/cache.sqlite3"

    async def converse():
        async with connected(estate.app) as client:
            expected = await call(client, "ctx_search", query="cents")
            for damage in (cache.unlink, lambda: cache.write_bytes(b"junk" * 9000)):
                assert await call(client, "ctx_search", query="cents") == expected
                damage()
                assert await call(client, "ctx_search", query="cents") == expected
                assert cache.read_bytes().startswith(b"SQLite format 3")

    anyio.run(converse)
