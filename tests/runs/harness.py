"""A simulator, and a user's folder with a corpus, a recipe and runs."""

import json
import os
import pathlib
import subprocess
import time
import urllib.request

import h5py
import numpy as np

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("TRACEMILL_BUILD", SOURCE / "build")).resolve()
TRACEMILL = BUILD / "tracemill"
SIMULATOR = BUILD / "tracemill-sim"
PATIENCE_S = 90  # Only to turn a hang into a failure.

EXPERTS = ["expert-a", "expert-b", "expert-c"]


def pools(**changes):
    """The simulator's usual pools, with some keys changed: pools(judge={"context": 100})."""
    usual = {
        "reasoner": {"kind": "reasoner", "replicas": [{}, {}]},
        "judge": {},
        **{expert: {} for expert in EXPERTS},
        "reward": {"kind": "reward"},
    }
    return [{"model": name, **keys, **changes.get(name, {})} for name, keys in usual.items()]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Simulator:
    def __init__(self, scenario, folder):
        path = folder / "scenario.json"
        path.write_text(json.dumps({"speedup": 1e6, "traces": {"median_tokens": 200}, **scenario}))
        self.process = subprocess.Popen([SIMULATOR, path], stdout=subprocess.PIPE)
        self.urls = json.loads(self.process.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def control(self, route, url=None, data=None):
        root = (url or next(iter(self.urls.values()))[0]).removesuffix("/v1")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{root}/sim/{route}", data) as reply:
            return reply.read()

    def stats(self):
        return json.loads(self.control("stats"))

    def ledger(self):
        return json.loads(self.control("ledger"))

    def answered(self):
        return {model: pool["answered"] for model, pool in self.stats()["pools"].items()}

    def take_down(self, url):
        self.control("down", url, b"")

    def bring_up(self, url):
        self.control("up", url, b"")


def rows(count, start=0):
    """Every third is in Chinese."""
    return [
        {
            "id": f"q{n}",
            "question": f"第{n}位患者头痛三天，应该怎么办？",
            "answer": f"先休息{n}天。",
        }
        if n % 3 == 0
        else {"id": f"q{n}", "question": f"What helps patient {n}?", "answer": f"REF-{n} rest."}
        for n in range(start, start + count)
    ]


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_scores(path):
    """{"traces/f1": array, ...}, with enumerations as their names."""
    columns = {}

    def read(name, node):
        if not isinstance(node, h5py.Dataset):
            return
        columns[name] = node[...]
        if numbers := h5py.check_enum_dtype(node.dtype):
            names = {number: word for word, number in numbers.items()}
            columns[name] = np.array([names[number] for number in columns[name]], dtype=str)

    with h5py.File(path) as file:
        file.visititems(read)
    return columns


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.terminate()
            process.communicate()

    def write_corpus(self, corpus):
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in corpus]
        (self.folder / "corpus.jsonl").write_text("".join(lines), encoding="utf-8")

    def write_recipe(self, simulator, **sections):
        """Every stage, with four traces a query. A section given as None is left out."""
        models = {name: {"model": name, "endpoints": urls} for name, urls in simulator.urls.items()}
        if "reward" in models:
            models["reward"]["api"] = "vllm-classify"
        recipe = {
            "corpus": {"path": "corpus.jsonl"},
            "models": models,
            "generate": {"model": "reasoner", "traces": 4},
            "reward": {"model": "reward"},
            "quorum": {"experts": EXPERTS},
            "steps": {"model": "judge"},
            **sections,
        }
        kept = {name: section for name, section in recipe.items() if section is not None}
        (self.folder / "recipe.yml").write_text(json.dumps(kept, indent=1))

    def prepare(self, simulator, count=12, **sections):
        self.write_corpus(rows(count))
        self.write_recipe(simulator, **sections)

    def start(self, *words, ranks=None, env=None, **options):
        """Starts tracemill, alone or under mpirun."""
        launcher = ["mpirun", "-np", ranks, "--oversubscribe", "--bind-to", "none"] if ranks else []
        # Open MPI leaks in MPI_Init, so a sanitized build looks for leaks only when it runs alone.
        sanitizer = {"ASAN_OPTIONS": "detect_leaks=0"} if ranks else {}
        process = subprocess.Popen(
            [str(word) for word in [*launcher, TRACEMILL, *words]],
            cwd=self.folder,
            env={**os.environ, **sanitizer, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        """Waits for it, and checks its exit status unless that is None."""
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
        self.started.remove(process)
        assert status in (None, process.returncode), f"exit {process.returncode}\n{stdout}{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def call(self, *words, status=0, **options):
        return self.finish(self.start(*words, **options), status)

    def start_run(self, *words, out="out", **options):
        return self.start("run", "recipe.yml", "--out", out, *words, **options)

    def run(self, *words, status=0, **options):
        return self.finish(self.start_run(*words, **options), status)

    def scores(self, out="out"):
        return read_scores(self.folder / out / "scores.h5")

    def dataset(self, out="out"):
        return read_lines(self.folder / out / "dataset.jsonl")

    def status(self, out="out"):
        return json.loads((self.folder / out / "status.json").read_text())

    def assert_same_results(self, one, other):
        np.testing.assert_equal(self.scores(one), self.scores(other))
        first, second = [(self.folder / out / "dataset.jsonl").read_bytes() for out in (one, other)]
        assert first
        assert first == second
