"""A short session by the official Python SDK client. It prints what it got, as JSON.

Usage: python.py <tool> <arguments as JSON> <url | command...>
"""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


async def ignore_progress(*_):
    pass


async def main(name, arguments, first, *rest):
    if first.startswith(("http:", "https:")):
        transport = streamable_http_client(first)
    else:
        transport = stdio_client(StdioServerParameters(command=first, args=list(rest)))
    async with transport as (read, write, *_), ClientSession(read, write) as session:
        opening = await session.initialize()
        listed = await session.list_tools()
        result = await session.call_tool(
            name, json.loads(arguments), progress_callback=ignore_progress
        )
        if opening.capabilities.resources:
            await session.list_resources()
    tools = [tool.name for tool in listed.tools]
    print(json.dumps({"tools": tools, "text": result.content[0].text}))


asyncio.run(main(*sys.argv[1:]))
