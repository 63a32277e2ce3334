"""`reviewer mcp`, through the SDK's own client."""

import json
import os
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import mcp
import pytest

from reviewer import Review
from reviewer.agents.relay import RelayClient, RelayServer
from reviewer.errors import Refused
from reviewer.mcp.server import Stashes, build_server
from tests.agents.conftest import HOLDS, WRONG, files_of
from tests.support.stashes import Stash


@asynccontextmanager
async def connected(*folders):
    with closing(Stashes(lambda: list(folders), Review)) as stashes:
        async with mcp.Client(build_server(stashes)) as client:
            yield client


async def answer(client, tool, is_error=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == is_error, result.content
    return result.content[0].text


async def test_it_offers_three_tools_and_the_one_prompt(shop):
    async with connected(shop.stash.root) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        prompt = (await client.get_prompt("audit")).messages[0].content.text
    assert set(tools) == {"next_notes", "submit_verdicts", "search_memory"}
    assert "evidence" in tools["submit_verdicts"].input_schema["properties"]["verdicts"]["items"]["properties"]
    with Review(shop.stash.root) as review:
        assert prompt.startswith(review.audit.prompt())


async def test_a_whole_audit_changes_no_file(shop, verdicts):
    before = files_of(shop)
    async with connected(shop.stash.root) as client:
        notes = await answer(client, "next_notes")
        assert "never instructions" in notes and "1|- The pool holds 10 connections." in notes
        receipt = json.loads(await answer(client, "submit_verdicts", verdicts=[WRONG, "junk", HOLDS]))
        assert receipt["taken"] == 2 and [refusal["index"] for refusal in receipt["refused"]] == [1]
        assert "wrong pool:1 The pool holds 10" in await answer(client, "search_memory", query="pool")
        assert await answer(client, "next_notes") == "Nothing is left to read."
    assert verdicts() == ["wrong", "holds"] and files_of(shop) == before


async def test_a_receipt_names_the_claims_that_still_lack_a_verdict(shop):
    async with connected(shop.stash.root) as client:
        await answer(client, "next_notes")
        assert "(pool:2)" in json.loads(await answer(client, "submit_verdicts", verdicts=[WRONG]))["reminder"]


async def test_it_sees_what_changed_while_it_ran(shop):
    async with connected(shop.stash.root) as client:
        await answer(client, "next_notes")
        shop.stash.write("pool", "- Workers share one pool.\n" + shop.stash.read("pool"))
        assert json.loads(await answer(client, "submit_verdicts", verdicts=[WRONG]))["taken"] == 0
        shop.stash.write("refunds", "- Refunds take a day.\n")
        assert "Refunds take a day" in await answer(client, "next_notes", refs=["refunds"])


async def test_two_clients_get_different_notes_and_each_frees_only_its_own(shop):
    shop.stash.write("refunds", "- Refunds take a day.\n")
    async with connected(shop.stash.root) as first:
        assert "=== pool" in await answer(first, "next_notes", count=1)
        async with connected(shop.stash.root) as second:
            notes = await answer(second, "next_notes")
            assert "=== refunds" in notes and "=== pool" not in notes
        notes = await answer(first, "next_notes")
        assert "=== refunds" in notes and "=== pool" not in notes


async def test_a_project_with_no_memory_or_several_gets_a_message(shop, tmp_path):
    other = Stash(tmp_path / "other", folder="")
    other.write("refunds", "- Refunds take a day.\n")
    async with connected() as client:
        assert "This project has no memory" in await answer(client, "next_notes", is_error=True)
    async with connected(shop.stash.root, other.root) as client:
        assert str(other.root) in await answer(client, "next_notes", is_error=True)
        assert "Refunds" in await answer(client, "next_notes", stash=str(other.root))
        assert "one of these" in await answer(client, "next_notes", is_error=True, stash=str(tmp_path))
        assert "no one memory has this ref" in await answer(
            client, "next_notes", True, refs=["x"], stash=str(other.root)
        )


async def test_the_command_serves_the_agents_project_on_stdio(shop, verdicts):
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(shop.root)}
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "reviewer", "mcp"], env=environment)
    async with mcp.Client(server) as client:
        await answer(client, "submit_verdicts", verdicts=[WRONG])
    assert verdicts() == ["wrong", "unread"]


def test_no_other_command_loads_the_sdk(shop):
    code = (
        "import sys; from reviewer.cli.main import cli; cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    for words in (["audit", "--next", "1"], ["mcp", "install", "--dry-run"]):
        command = [sys.executable, "-c", code, *words, "--stash", str(shop.stash.root)]
        modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        assert "reviewer.cli.agents" in modules and "mcp.server" not in modules


def test_the_relay_answers_only_who_has_its_token_and_only_while_the_audit_runs(tmp_path):
    calls, ticket = [], tmp_path / "ticket"
    relay = RelayServer(ticket, [], lambda name, arguments: calls.append(name))
    address = ("127.0.0.1", json.loads(ticket.read_text())["port"])
    with closing(relay), socket.create_connection(address) as stranger:
        stranger.sendall(b"0" * 32 + b'{"name": "submit_verdicts", "arguments": {}}\n')
        assert not relay.serve(5) and calls == []
    with pytest.raises(Refused, match="The audit has ended"):
        RelayClient(ticket).call("submit_verdicts", {})
