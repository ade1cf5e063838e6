"""A small server on the Python SDK. Usage: python.py stdio | http [mended]"""

import os
import socket
import sys
import uuid

import uvicorn
from mcp.server.fastmcp import FastMCP
from mcp.server.streamable_http import EventStore
from mcp.types import ToolAnnotations

mended = sys.argv[2:] == ["mended"]


class Events(EventStore):
    """Names events without keeping them, which is enough for streams to be primed."""

    async def store_event(self, stream_id, message):
        return str(uuid.uuid4())

    async def replay_events_after(self, last_event_id, send_callback):
        return None


server = FastMCP("python", log_level="ERROR", event_store=Events() if mended else None)


def note(name):
    if "CALL_LOG" in os.environ:
        with open(os.environ["CALL_LOG"], "a") as log:
            print(name, file=log)


@server.tool(
    annotations=ToolAnnotations(readOnlyHint=True),
    structured_output=False if mended else None,
)
def find(region: str) -> str:
    note("find")
    return f"Nothing in {region}."


@server.tool()
def erase(id: str) -> str:
    note("erase")
    return "Erased."


@server.resource("shop://motto")
def motto() -> str:
    return "Open all hours."


@server.prompt()
def greet(name: str) -> str:
    return f"Greet {name}."


if sys.argv[1] == "stdio":
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
    uvicorn.Server(config).run(sockets=[listener])
