# mypy: disable-error-code="import-not-found, misc"
"""The recipe on datatrove: with_datatrove.py URLS.json CORPUS.jsonl OUT [checkpointed|patched]

A runner serves one model. So it makes and checkpoints the reasoner's calls, and the rollout makes
the others with aiohttp, which is fastest. With `checkpointed`, every call goes through the runner,
with datatrove's own HTTP client and cache. `patched` replaces those two with faster ones.
"""

import functools
import json
import sys
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from balancer import balanced
from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.inference.checkpointing import RequestCache
from datatrove.pipeline.inference.run_inference import InferenceConfig, InferenceRunner
from datatrove.pipeline.inference.servers import EndpointServer
from datatrove.pipeline.inference.servers.base import _raw_post
from datatrove.pipeline.writers import JsonlWriter
from method import OPEN_QUERIES, TRACES, Json, read_rows, read_urls, said_in, scored_traces
from with_aiohttp import Servers, new_session


class OwnClientServers(Servers):
    async def send(self, url: str, body: Json) -> Any:
        status, reply = await _raw_post(url, body)
        if status != HTTPStatus.OK:
            raise ConnectionError(f"{url} answered {status}")
        return json.loads(reply)


class EveryModel(EndpointServer):
    """Sends a payload to the model named by its `to`."""

    servers: Servers

    async def _make_request(self, payload: Json) -> Any:
        body = dict(payload)
        model = body.pop("to")
        reply = await self.servers.post(model, body)
        if model != "reward":
            return reply
        message = {"content": json.dumps(said_in(model, reply))}
        return {"choices": [{"message": message, "finish_reason": "stop"}]}


class UnsyncedCache(RequestCache):
    """Like tracemill's store, it does not wait for the disk after each reply."""

    async def initialize(self, rank: int) -> None:
        await super().initialize(rank)
        await self._conn.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF")


class Rollout:
    servers: Servers  # Set once there is an event loop.

    def __init__(self, urls: dict[str, list[str]], mode: str) -> None:
        self.urls, self.checkpoints_all = urls, bool(mode)
        self.servers_type = OwnClientServers if mode == "checkpointed" else Servers

    async def __call__(self, document: Any, generate: Any) -> list[Json | None]:
        row = {"question": document.text, **document.metadata}
        return await scored_traces(functools.partial(self.ask, generate), row)

    async def ask(self, generate: Any, model: str, body: Json) -> Any:
        if model != "reasoner" and not self.checkpoints_all:
            return await self.servers.ask(model, body)
        result = await generate({**body, "to": model} if self.checkpoints_all else body)
        if model != "reasoner":
            return result.text
        return (result.reasoning, result.text) if result.finish_reason == "stop" else None


class Runner(InferenceRunner):
    async def run_async(self, data_gen: Iterable[Any], rank: int = 0) -> None:
        async with new_session() as session:
            self.recipe.servers = self.recipe.servers_type(session, self.recipe.urls)
            await super().run_async(data_gen, rank)

    @property
    def recipe(self) -> Rollout:
        assert isinstance(self.rollout_fn, Rollout)
        return self.rollout_fn

    def _init_server(self, rank: int) -> Any:
        if not self.recipe.checkpoints_all:
            return super()._init_server(rank)
        server = EveryModel(self.config, rank)
        server.servers = self.recipe.servers
        return server


def main(urls_path: str, corpus: str, out: str, mode: str = "") -> None:
    urls = read_urls(urls_path)
    documents = [
        Document(row["question"], str(row["id"]), metadata={"answer": row["answer"]})
        for row in read_rows(corpus)
    ]
    with balanced({"reasoner": urls["reasoner"]}) as fronts:
        config = InferenceConfig(
            server_type="endpoint",
            model_name_or_path="reasoner",
            endpoint_url=fronts["reasoner"],
            max_concurrent_documents=OPEN_QUERIES,
            max_concurrent_generations=OPEN_QUERIES * TRACES * 5,  # The seats are the limit.
        )
        writer = JsonlWriter(f"{out}/data", "${rank}_${chunk_index}.jsonl", compression=None)
        rollout = Rollout(urls, mode)
        checkpoints = f"{out}/checkpoints"
        runner = Runner(rollout, config, writer, checkpoints_local_dir=checkpoints)
        if mode != "checkpointed":
            cache = UnsyncedCache(checkpoints)
            runner.request_cache = runner.checkpoint_manager.request_cache = cache
        LocalPipelineExecutor([lambda *_: documents, runner], logging_dir=f"{out}/logs").run()


if __name__ == "__main__":
    main(*sys.argv[1:])
