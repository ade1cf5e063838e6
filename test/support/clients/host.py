"""The official Python SDK client, behaving like a host: it lists, calls and then stays.

Usage: host.py <listens|deaf> <url | command...>
"""

import asyncio
import json
import sys
from datetime import timedelta

from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


async def roots(_context):
    return types.ListRootsResult(roots=[types.Root(uri="file:///project")])


async def sample(_context, _params):
    content = types.TextContent(type="text", text="ok")
    return types.CreateMessageResult(role="assistant", content=content, model="none")


def defaults_of(schema):
    return {key: field.get("default") for key, field in schema.get("properties", {}).items()}


async def elicit(_context, params):
    return types.ElicitResult(action="accept", content=defaults_of(params.requestedSchema))


async def ignore(*_):
    pass


async def all_tools(session):
    page = await session.list_tools()
    tools = page.tools
    while page.nextCursor is not None:
        page = await session.list_tools(params=types.PaginatedRequestParams(cursor=page.nextCursor))
        tools += page.tools
    return tools


async def main(ears, first, *rest):
    changes = asyncio.Queue()

    async def on_message(message):
        if isinstance(message, types.ServerNotification):
            changes.put_nowait(message.root.method)

    if first.startswith(("http:", "https:")):
        transport = streamable_http_client(first)
    else:
        transport = stdio_client(StdioServerParameters(command=first, args=list(rest)))
    async with transport as (read, write, *_), ClientSession(
        read,
        write,
        list_roots_callback=roots,
        sampling_callback=sample,
        elicitation_callback=elicit,
        message_handler=on_message if ears == "listens" else None,
        client_info=types.Implementation(name="python-sdk", version="1.0.0"),
    ) as session:
        await session.initialize()
        tools = await all_tools(session)
        await session.list_prompts()
        await session.list_resources()
        for tool in tools:
            arguments = defaults_of(tool.inputSchema)
            if tool.name == "probe_schema":
                arguments["schema_as_json"] = json.dumps(tool.inputSchema)
            patience = timedelta(seconds=0.3) if tool.name == "probe_cancel" else None
            try:
                await session.call_tool(tool.name, arguments, patience, progress_callback=ignore)
            except McpError as error:
                print(tool.name, error, file=sys.stderr)
        readers = {
            "notifications/tools/list_changed": lambda: all_tools(session),
            "notifications/prompts/list_changed": session.list_prompts,
            "notifications/resources/list_changed": session.list_resources,
        }
        while True:
            await readers.get(await changes.get(), ignore)()


asyncio.run(main(*sys.argv[1:]))
