"""The official Python SDK client. It logs in and lists the tools. Its browser follows redirects.

Usage: logs_in.py <url>
"""

import asyncio
import json
import sys
from urllib.parse import parse_qs, urlparse

import httpx
from mcp import ClientSession
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

# Nothing listens there: the browser stops when it is sent to this address.
CALLBACK = "http://localhost:49731/callback"


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def main(url):
    answer = {}

    async def browse(address):
        async with httpx.AsyncClient(trust_env=False) as browser:
            while not address.startswith(CALLBACK):
                address = str((await browser.get(address)).next_request.url)
        answer.update(parse_qs(urlparse(address).query))

    async def callback():
        return answer["code"][0], answer.get("state", [None])[0]

    metadata = OAuthClientMetadata(
        client_name="logs-in", redirect_uris=[CALLBACK], token_endpoint_auth_method="none"
    )
    auth = OAuthClientProvider(url, metadata, Storage(), browse, callback)
    async with (
        httpx.AsyncClient(auth=auth, trust_env=False, timeout=60) as http,
        streamable_http_client(url, http_client=http) as (read, write, *_),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        print(json.dumps([tool.name for tool in (await session.list_tools()).tools]))


asyncio.run(main(sys.argv[1]))
