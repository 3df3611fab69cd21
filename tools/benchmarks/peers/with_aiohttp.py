# mypy: disable-error-code="import-not-found"
"""The recipe as a plain script: with_aiohttp.py URLS.json CORPUS.jsonl OUT.jsonl"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import aiohttp
from method import (
    OPEN_QUERIES,
    SEATS_A_REPLICA,
    Json,
    read_rows,
    read_urls,
    route,
    said_in,
    scored_traces,
)


def new_session() -> Any:
    unlimited = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(connector=unlimited, timeout=aiohttp.ClientTimeout())


class Servers:
    """Gives a request to whichever replica has a seat free."""

    def __init__(self, session: Any, urls: dict[str, list[str]]) -> None:
        self.session = session
        self.seats: dict[str, asyncio.Queue[str]] = {model: asyncio.Queue() for model in urls}
        for model, replicas in urls.items():
            for url in replicas * SEATS_A_REPLICA:
                self.seats[model].put_nowait(url.removesuffix("/v1") + route(model))

    async def ask(self, model: str, body: Json) -> Any:
        return said_in(model, await self.post(model, body))

    async def post(self, model: str, body: Json) -> Any:
        url = await self.seats[model].get()
        try:
            return await self.send(url, {**body, "model": model})
        finally:
            self.seats[model].put_nowait(url)

    async def send(self, url: str, body: Json) -> Any:
        async with self.session.post(url, json=body) as response:
            response.raise_for_status()
            return await response.json()


async def main(urls: str, corpus: str, out: str) -> None:
    rows = iter(read_rows(corpus))
    async with new_session() as session:
        servers = Servers(session, read_urls(urls))
        with Path(out).open("w", encoding="utf-8") as file:

            async def work() -> None:
                for row in rows:
                    traces = await scored_traces(servers.ask, row)
                    print(json.dumps({**row, "traces": traces}, ensure_ascii=False), file=file)

            await asyncio.gather(*(work() for _ in range(OPEN_QUERIES)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
