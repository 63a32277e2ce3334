"""The MCP server of a headless agent. Its tools are those of the running audit, to which it passes each call."""

from typing import TYPE_CHECKING, Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from reviewer import __version__
from reviewer.errors import Refused

if TYPE_CHECKING:
    from reviewer.review.agents import RelayClient


def build_server(audit: "RelayClient") -> Server[Any]:
    tools = [
        types.Tool(
            name=tool["name"],
            description=tool["description"],
            input_schema=tool["schema"],
            annotations=types.ToolAnnotations(
                read_only_hint=tool["read_only"], destructive_hint=False, open_world_hint=False
            ),
        )
        for tool in audit.tools
    ]

    async def list_tools(context: Any, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await anyio.to_thread.run_sync(audit.call, params.name, params.arguments or {})
        except Refused as refusal:
            return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=answer)])

    return Server("reviewer", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve(audit: "RelayClient") -> None:
    """Serve on stdio until the client goes."""
    server = build_server(audit)

    async def run() -> None:
        async with stdio_server() as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())

    anyio.run(run)
