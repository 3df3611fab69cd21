# mypy: disable-error-code="import-not-found, misc"
"""The recipe on Bespoke Curator: with_curator.py URLS.json CORPUS.jsonl OUT

A Curator call takes a whole dataset through one model. For stages to overlap, the corpus is cut
into shards and the calls run in forked processes. It has no reward route, so aiohttp does that.
"""

import offline  # noqa: F401

# isort: split
import asyncio
import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

# This points tiktoken at the vocabulary in litellm's package, which it would otherwise download.
import litellm.litellm_core_utils.default_encoding  # noqa: F401
from balancer import balanced
from bespokelabs import curator
from method import EXPERTS, TRACES, Json, Trace, generation, read_rows, read_urls, said_in
from with_aiohttp import Servers, new_session

SHARD_QUERIES = 40
OPEN_SHARDS = 6
PROCESSES = 12
UNLIMITED = 10**12


class Call(curator.LLM):
    return_completions_object = True

    def prompt(self, row: Json) -> str:
        return str(row["prompt"])

    def parse(self, row: Json, reply: Json) -> Json:
        return {"number": row["number"], "said": json.dumps(said_in(self.model_name, reply))}


def ask_all(model: str, url: str, bodies: list[Json], cache: str) -> list[Any]:
    rows = []
    for number, body in enumerate(bodies):
        prompt = body.pop("messages")[0]["content"]
        rows.append({"number": number, "prompt": prompt, "generation_params": json.dumps(body)})
    settings = {
        "base_url": f"{url}/v1",
        "api_key": "none",
        "max_concurrent_requests": len(rows),  # haproxy queues them, so shards end in turn.
        "max_requests_per_minute": UNLIMITED,
        "max_tokens_per_minute": UNLIMITED,
        "invalid_finish_reasons": [],  # Or else it would buy each looping trace ten more times.
    }
    replies = Call(model, backend="openai", backend_params=settings)(rows, working_dir=cache)
    said = dict(zip(replies.dataset["number"], replies.dataset["said"], strict=True))
    return [json.loads(said[number]) for number in range(len(rows))]


class Shards:
    def __init__(self, pool: ProcessPoolExecutor, fronts: dict[str, str], out: Path) -> None:
        self.pool, self.fronts, self.out = pool, fronts, out
        self.open = asyncio.Semaphore(OPEN_SHARDS)

    async def ask(self, shard: int, model: str, bodies: list[Json]) -> list[Any]:
        cache = str(self.out / "cache" / f"{shard}-{model}")
        future = self.pool.submit(ask_all, model, self.fronts[model], bodies, cache)
        return await asyncio.wrap_future(future)

    async def judge(self, shard: int, traces: list[Trace]) -> list[Any]:
        picks = await self.ask(shard, "judge", [trace.key_steps() for trace in traces])
        return await self.ask(shard, "judge", list(map(Trace.verdicts, traces, picks)))

    async def run(self, shard: int, rows: list[Json], direct: Servers) -> None:
        samples = [(row, sample) for row in rows for sample in range(TRACES)]
        async with self.open:
            bodies = [generation(row["question"], sample) for row, sample in samples]
            written = zip(samples, await self.ask(shard, "reasoner", bodies), strict=True)
        traces = [Trace(row, *texts) for (row, _), texts in written if texts]
        ratings = [trace.rating() for trace in traces]
        scores = await asyncio.gather(
            self.judge(shard, traces),
            asyncio.gather(*(direct.ask("reward", trace.reward()) for trace in traces)),
            *(self.ask(shard, expert, ratings) for expert in EXPERTS),
        )
        with (self.out / f"{shard}.jsonl").open("w", encoding="utf-8") as file:
            for trace, *said in zip(traces, *scores, strict=True):
                line = [trace.question, trace.reasoning, trace.answer, *said]
                print(json.dumps(line, ensure_ascii=False), file=file)


async def run_shards(shards: Shards, urls: dict[str, list[str]], rows: list[Json]) -> None:
    async with new_session() as session:
        direct = Servers(session, urls)
        starts = range(0, len(rows), SHARD_QUERIES)
        await asyncio.gather(*(shards.run(n, rows[n : n + SHARD_QUERIES], direct) for n in starts))


def main(urls_path: str, corpus: str, out: str) -> None:
    urls = read_urls(urls_path)
    Path(out).mkdir()
    forking = multiprocessing.get_context("fork")
    with balanced(urls) as fronts, ProcessPoolExecutor(PROCESSES, forking) as pool:
        pool.submit(int).result()  # Forks before there is an event loop to inherit.
        asyncio.run(run_shards(Shards(pool, fronts, Path(out)), urls, read_rows(corpus)))


if __name__ == "__main__":
    main(*sys.argv[1:])
