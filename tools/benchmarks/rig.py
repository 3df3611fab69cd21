"""A simulator, a folder with a corpus and a recipe for it, and commands measured there."""

import contextlib
import json
import os
import random
import shlex
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["TRACEMILL_BUILD"])
EXPERTS = ["expert-a", "expert-b", "expert-c"]
SATURATED = 0.85
STOPPED = 75  # The exit status after a signal.

Json = dict[str, Any]
Command = Sequence[str | int | Path]
Case = TypeVar("Case")


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Options:
    folder: Path
    cases: list[str]
    size: int | None

    def chosen(self, cases: Mapping[str, Case]) -> dict[str, Case]:
        for name in self.cases:
            if name not in cases:
                raise BenchmarkError(f"no case is called {name}; there are {', '.join(cases)}")
        return {name: cases[name] for name in self.cases or cases}


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float  # User and system time, with that of its children.
    peak_mb: float  # Never below this script's own, which a child starts with.


def tracemill(*words: str | int | Path) -> Command:
    return [BUILD / "tracemill", *words]


def run_recipe(*words: str | int, ranks: int = 1, each_under: Command = ()) -> Command:
    launcher = ["mpirun", "-np", str(ranks), "--oversubscribe", "--bind-to", "none"]
    job = tracemill("run", "recipe.yml", "--out", "out", *words)
    return [*(launcher if ranks > 1 else []), *each_under, *job]


def write_corpus(path: Path, rows: int, characters: int = 80) -> None:
    """Distinct Chinese questions, with references twice as long. More rows extend fewer."""
    chance = random.Random(1)
    text = "".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(100_000))
    with path.open("w", encoding="utf-8") as file:
        for row in range(rows):
            start = chance.randrange(len(text) - 3 * characters)
            question = text[start : start + characters]
            answer = text[start + characters : start + 3 * characters]
            file.write(f'{{"id":{row},"question":"{row}{question}？","answer":"{answer}。"}}\n')


def default_recipe(urls: Mapping[str, list[str]]) -> Json:
    """Every stage that the cluster has a model for, with nothing tuned."""
    models: Json = {name: {"model": name, "endpoints": urls[name]} for name in urls}
    recipe = {"corpus": {"path": "corpus.jsonl"}, "models": models}
    recipe["generate"] = {"model": "reasoner"}
    if "reward" in models:
        models["reward"]["api"] = "vllm-classify"
        recipe["reward"] = {"model": "reward"}
    if EXPERTS[0] in models:
        recipe["quorum"] = {"experts": EXPERTS}
    if "judge" in models:
        recipe["steps"] = {"model": "judge"}
    return recipe


@contextlib.contextmanager
def running(command: Command, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    words = [str(word) for word in command]
    try:
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, **options)
    except OSError as error:
        raise BenchmarkError(f"cannot start {words[0]}: {error.strerror}") from error
    with process:
        try:
            yield process
        finally:
            process.terminate()


class Rig:
    def __init__(self, folder: Path, simulator: "subprocess.Popen[bytes]") -> None:
        self.folder = folder
        self.simulator = simulator
        assert simulator.stdout
        if not (line := simulator.stdout.readline()):
            raise BenchmarkError("the simulator did not start")
        self.urls: dict[str, list[str]] = json.loads(line)
        (folder / "urls.json").write_bytes(line)
        (folder / "recipe.yml").write_text(json.dumps(default_recipe(self.urls), indent=1))

    def stats(self) -> Json:
        root = self.urls["reasoner"][0].removesuffix("/v1")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{root}/sim/stats") as reply:
            return dict(json.load(reply))

    def total(self, figure: str) -> float:
        return float(sum(pool[figure] for pool in self.stats()["pools"].values()))

    def simulator_load(self, wall_s: float) -> str:
        """The share of the time in which its one thread ran, or was waiting for a core."""
        ran_ns, waited_ns, _ = Path(f"/proc/{self.simulator.pid}/schedstat").read_text().split()
        share = (int(ran_ns) + int(waited_ns)) / 1e9 / wall_s
        return f"{share:.0%}{' LIMIT' if share > SATURATED else ''}"

    def measure(
        self,
        command: Command,
        watch: Callable[["subprocess.Popen[bytes]"], None] = lambda _: None,
        statuses: Sequence[int] = (0,),
    ) -> Cost:
        """Runs it to its end, and calls `watch` every few milliseconds meanwhile."""
        log = self.folder / "log.txt"
        began = time.monotonic()
        with (
            log.open("w") as output,
            running(command, cwd=self.folder, stdout=output, stderr=output) as process,
        ):
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                watch(process)
                time.sleep(0.005)
            wall_s = time.monotonic() - began
        _, how, usage = ended
        if (status := os.waitstatus_to_exitcode(how)) not in statuses:
            words = shlex.join(map(str, command))
            raise BenchmarkError(f"{words} ended with {status}:\n{log.read_text()[-3000:]}")
        return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextlib.contextmanager
def simulate(folder: Path, scenario: Json, rows: int, characters: int = 80) -> Iterator[Rig]:
    folder.mkdir(parents=True, exist_ok=True)
    write_corpus(folder / "corpus.jsonl", rows, characters)
    path = folder / "scenario.json"
    path.write_text(json.dumps({"ledger": False, **scenario}, indent=1))
    with running([BUILD / "tracemill-sim", path], stdout=subprocess.PIPE) as simulator:
        yield Rig(folder, simulator)
