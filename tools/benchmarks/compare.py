"""The same corpus and cluster under different clients."""

from collections.abc import Mapping

from clusters import LIFELIKE
from rig import HERE, Command, Options, run_recipe, simulate
from table import Table

QUERIES = 200


def driver(name: str, *words: str, framework: str = "aiohttp") -> Command:
    python = HERE.parents[1] / ".tools" / framework / "bin" / "python"
    return [python, HERE / "peers" / f"{name}.py", "urls.json", "corpus.jsonl", "out", *words]


PLAIN_SCRIPT = driver("with_aiohttp")
NEEDED = ["--set", "effort=needed"]
NEEDED_F1 = [*NEEDED, "--set", "filter.rank_by=[f1]"]
EFFORTS = {
    "script": PLAIN_SCRIPT,
    "full": run_recipe(),
    "needed": run_recipe(*NEEDED),
    "needed-f1": run_recipe(*NEEDED_F1),
}

PEERS = {
    "datatrove": driver("with_datatrove", framework="datatrove"),
    "datatrove-checkpointed": driver("with_datatrove", "checkpointed", framework="datatrove"),
    "datatrove-patched": driver("with_datatrove", "patched", framework="datatrove"),
    "curator": driver("with_curator", framework="curator"),
    "distilabel": driver("with_distilabel", framework="distilabel"),
    "tracemill": run_recipe(),
}

PEERS_METHOD = """Other frameworks send the same prompts, with their caches on, behind an haproxy
whose CPU is left out. The simulator's speed magnifies any wait for a client's own CPU."""
EFFORT_METHOD = """tracemill with `effort: full`, `needed`, and `needed` with `rank_by: [f1]`,
against an aiohttp script that sends the same prompts and is tuned to the cluster."""


def compare(options: Options, title: str, method: str, clients: Mapping[str, Command]) -> None:
    queries = options.size or QUERIES
    table = Table(
        title,
        f"{method} {queries:,} queries; ratios are against the first row.",
        *("Client", "Requests", "Wall s", "Times as fast", "GPU s a query", "Times fewer"),
        *("CPU ms a request", "Client CPU", "Simulator"),
    )
    first: tuple[float, float] | None = None
    for name, command in clients.items():
        with simulate(options.folder / name, LIFELIKE, queries) as rig:
            cost = rig.measure(command)
            requests, gpu_s = int(rig.total("answered")), rig.total("gpu_seconds")
            first = first or (cost.wall_s, gpu_s)
            table.row(
                name,
                *(requests, cost.wall_s, first[0] / cost.wall_s, gpu_s / queries, first[1] / gpu_s),
                1000 * cost.cpu_s / requests,
                f"{cost.cpu_s / cost.wall_s:.0%}",
                rig.simulator_load(cost.wall_s),
            )


def run_efforts(options: Options) -> None:
    compare(options, "Effort", EFFORT_METHOD, options.chosen(EFFORTS))


def run_peers(options: Options) -> None:
    compare(options, "Peers", PEERS_METHOD, options.chosen(PEERS))
