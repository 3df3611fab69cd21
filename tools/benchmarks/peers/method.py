"""tracemill's default recipe as request bodies, with its own prompts, for other clients to send."""

import asyncio
import json
import math
import re
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Ask = Callable[[str, Json], Awaitable[Any]]  # From a model's name and a body to what it said.

TRACES = 10
MAX_STEPS = 32
EXPERTS = ["expert-a", "expert-b", "expert-c"]
SAMPLING = {"temperature": 0.6, "top_p": 0.95, "max_tokens": 16384}

# Tuned to replicas with 64 slots: each has a short queue, and queries that wait for a looping
# trace do not leave the reasoner idle.
SEATS_A_REPLICA = 80
OPEN_QUERIES = 96

BOOLEAN = {"type": "boolean"}
VERDICT = {"type": "string", "enum": ["correct", "neutral", "retracted", "wrong"]}
AGREEMENT = {"type": "string", "enum": ["agrees", "partial", "contradicts"]}

PROMPTS = {
    path.stem: re.split(r"\{\{ (\w+) \}\}", path.read_text(encoding="utf-8").strip())
    for path in (Path(__file__).resolve().parents[3] / "configs/prompts/zh").glob("*.txt")
}


def read_urls(path: str) -> dict[str, list[str]]:
    return dict(json.loads(Path(path).read_text()))


def read_rows(path: str) -> list[Json]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def render(name: str, **values: object) -> str:
    """A template's parts are text and names by turns."""
    return "".join(str(values[part]) if n % 2 else part for n, part in enumerate(PROMPTS[name]))


def chat(prompt: str, **options: object) -> Json:
    return {"messages": [{"role": "user", "content": prompt}], **options}


def object_schema(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def numbered_schema(numbers: Iterable[int], each: Json) -> Json:
    return object_schema({str(number): each for number in numbers})


def generation(question: str, sample: int) -> Json:
    return chat(render("generate", question=question), seed=sample, **SAMPLING)


class Trace:
    def __init__(self, row: Json, reasoning: str, answer: str) -> None:
        self.question, self.reference = row["question"], row["answer"]
        self.reasoning, self.answer = reasoning, answer
        paragraphs = reasoning.strip().split("\n\n")
        size = math.ceil(len(paragraphs) / MAX_STEPS)
        self.steps = ["\n".join(paragraphs[n : n + size]) for n in range(0, len(paragraphs), size)]

    def reward(self) -> Json:
        body = chat(self.question, use_activation=False)
        response = f"<think>\n{self.reasoning}\n</think>\n\n{self.answer}"
        body["messages"].append({"role": "assistant", "content": response})
        return body

    def rating(self) -> Json:
        texts = {"question": self.question, "reasoning": self.reasoning, "answer": self.answer}
        return chat(render("rate", **texts), temperature=0, max_tokens=2048)

    def key_steps(self) -> Json:
        count = len(self.steps)
        number = {"type": "integer", "minimum": 1, "maximum": count}
        numbers = {"type": "array", "items": number, "maxItems": count}
        return self.judging(render("key_steps"), {"key_steps": numbers})

    def verdicts(self, key_steps_reply: str) -> Json:
        keys, count = json.loads(key_steps_reply)["key_steps"], len(self.steps)
        texts = {"answer": self.answer, "reference": self.reference}
        task = render("verdicts", count=count, key_steps=", ".join(map(str, keys)), **texts)
        properties = {
            "verdicts": numbered_schema(range(1, count + 1), VERDICT),
            "in_reference": numbered_schema(keys, BOOLEAN),
            "answer": AGREEMENT,
            "safe": BOOLEAN,
        }
        return self.judging(task, properties)

    def judging(self, task: str, properties: Json) -> Json:
        steps = "\n".join(f"[{number}] {step}" for number, step in enumerate(self.steps, 1))
        shown = render("steps", question=self.question, steps=steps)
        named = {"name": "reply", "schema": object_schema(properties)}
        form = {"type": "json_schema", "json_schema": named}
        return chat(f"{shown}\n\n{task}", response_format=form, temperature=0, max_tokens=1024)


def route(model: str) -> str:
    return "/classify" if model == "reward" else "/v1/chat/completions"


def said_in(model: str, reply: Json) -> Any:
    """A reward, a text, or a reasoning and its answer. None for a trace that was cut off."""
    if model == "reward":
        return reply["data"][0]["probs"][0]
    choice = reply["choices"][0]
    if model != "reasoner":
        return choice["message"]["content"]
    if choice["finish_reason"] != "stop":
        return None
    return choice["message"]["reasoning"], choice["message"]["content"]


async def judge(ask: Ask, trace: Trace) -> Any:
    key_steps = await ask("judge", trace.key_steps())
    return json.loads(await ask("judge", trace.verdicts(key_steps)))


async def scored_trace(ask: Ask, row: Json, sample: int) -> Json | None:
    if not (written := await ask("reasoner", generation(row["question"], sample))):
        return None
    trace = Trace(row, *written)
    rating = trace.rating()
    judged, reward, *ratings = await asyncio.gather(
        judge(ask, trace), ask("reward", trace.reward()), *(ask(name, rating) for name in EXPERTS)
    )
    return {"text": written, "judged": judged, "reward": reward, "ratings": ratings}


async def scored_traces(ask: Ask, row: Json) -> list[Json | None]:
    return await asyncio.gather(*(scored_trace(ask, row, sample) for sample in range(TRACES)))
