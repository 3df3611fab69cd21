"""The least that streams traces with aiohttp: bare_stream.py URLS.json CORPUS.jsonl OUT.jsonl"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from method import TRACES, Json, generation, read_rows, read_urls
from with_aiohttp import new_session


async def stream(session: Any, url: str, body: Json) -> str:
    pieces = []
    async with session.post(url, json={"model": "reasoner", "stream": True, **body}) as response:
        response.raise_for_status()
        async for line in response.content:
            if line.startswith(b"data: {"):
                delta = json.loads(line[6:])["choices"][0]["delta"]
                pieces.append(delta.get("reasoning") or delta.get("content") or "")
    return "".join(pieces)


async def main(urls: str, corpus: str, out: str) -> None:
    url = read_urls(urls)["reasoner"][0] + "/chat/completions"
    bodies = [generation(row["question"], n) for row in read_rows(corpus) for n in range(TRACES)]
    async with new_session() as session:
        texts = await asyncio.gather(*(stream(session, url, body) for body in bodies))
    Path(out).write_text("".join(json.dumps(text) + "\n" for text in texts))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
