# mypy: disable-error-code="import-not-found, misc"
"""The recipe on distilabel: with_distilabel.py URLS.json CORPUS.jsonl OUT

Its tasks drop a reply's reasoning and take no seed or schema for each row, and every step waits for
the slowest row of a batch. So one step does all of a trace's calls with the client of distilabel's
OpenAILLM. That has no reward route, so aiohttp does that. A step's replicas were fed one batch at a
time, so the corpus is shared among independent branches instead.
"""

import offline  # noqa: F401

# isort: split
import asyncio
import json
import sys
from collections.abc import Iterator
from typing import Any

from balancer import balanced
from distilabel.models import OpenAILLM
from distilabel.pipeline import Pipeline
from distilabel.steps import LoadDataFromDicts, Step, StepInput
from method import TRACES, Json, read_rows, read_urls, said_in, scored_trace
from with_aiohttp import Servers, new_session

BRANCHES = 8
BATCH_TRACES = 400
# The client's CPU for a request grows with the number that it has under way.
REASONER_SEATS = 64
OTHER_SEATS = 16


class Clients:
    def __init__(self, fronts: dict[str, str], direct: Servers) -> None:
        self.direct = direct
        self.clients, self.seats = {}, {}
        for model, url in fronts.items():
            llm = OpenAILLM(model=model, base_url=f"{url}/v1", api_key="none", timeout=3600)
            llm.load()
            self.clients[model] = llm._aclient
            seats = REASONER_SEATS if model == "reasoner" else OTHER_SEATS
            self.seats[model] = asyncio.Semaphore(seats)

    async def ask(self, model: str, body: Json) -> Any:
        if model == "reward":
            return await self.direct.ask(model, body)
        async with self.seats[model]:
            reply = await self.clients[model].chat.completions.create(model=model, **body)
        return said_in(model, reply.model_dump())


class ScoredTraces(Step):
    fronts: dict[str, str]
    _loop: Any = None
    _clients: Any = None

    @property
    def inputs(self) -> list[str]:
        return ["question", "answer", "sample"]

    @property
    def outputs(self) -> list[str]:
        return ["trace"]

    async def score(self, rows: list[Json]) -> list[Json | None]:
        if not self._clients:
            direct = Servers(new_session(), {"reward": [self.fronts["reward"]]})
            self._clients = Clients(self.fronts, direct)
        ask = self._clients.ask
        return await asyncio.gather(*(scored_trace(ask, row, row["sample"]) for row in rows))

    def process(self, rows: StepInput) -> Iterator[list[Json]]:
        self._loop = self._loop or asyncio.new_event_loop()
        traces = self._loop.run_until_complete(self.score(rows))
        texts = [json.dumps(trace, ensure_ascii=False) for trace in traces]
        yield [{**row, "trace": text} for row, text in zip(rows, texts, strict=True)]


def main(urls: str, corpus: str, out: str) -> None:
    rows = [{**row, "sample": sample} for row in read_rows(corpus) for sample in range(TRACES)]
    with balanced(read_urls(urls)) as fronts:
        with Pipeline(name="recipe", cache_dir=out) as pipeline:
            for branch in range(BRANCHES):
                share = rows[branch * len(rows) // BRANCHES : (branch + 1) * len(rows) // BRANCHES]
                load = LoadDataFromDicts(data=share, batch_size=BATCH_TRACES)
                load >> ScoredTraces(fronts=fronts, input_batch_size=BATCH_TRACES)
        traces = [trace for leaf in pipeline.run().values() for trace in leaf["train"]["trace"]]
    # A batch that fails becomes rows of None, and the run goes on.
    if len(traces) != len(rows) or None in traces:
        sys.exit("a batch failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
