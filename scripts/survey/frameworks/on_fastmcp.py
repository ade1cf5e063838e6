import os
import sys

from fastmcp import FastMCP

server = FastMCP("on-python-fastmcp")


@server.tool(annotations={"readOnlyHint": True})
def shout(text: str) -> str:
    """Gives a text in capitals."""
    return text.upper()


@server.resource("note://motto")
def motto() -> str:
    return "Onward"


@server.prompt
def greet(whom: str) -> str:
    return f"Greet {whom}."


if len(sys.argv) > 1:
    server.run(transport=sys.argv[1], port=int(os.environ["PORT"]))
else:
    server.run()
