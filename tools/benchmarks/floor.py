"""How close an untuned run comes to the time that its busiest pool of servers needs."""

import time
from dataclasses import dataclass

from clusters import cluster, replicas
from rig import Json, Options, Rig, run_recipe, simulate
from table import Table

SAMPLE_S = 0.1


@dataclass(frozen=True)
class Case:
    scenario: Json
    queries: int
    ranks: int = 1


def reasoner_bound(speedup: float, every: Json | None = None, **reasoner: object) -> Json:
    # Short traces of similar lengths fill each slot many times in a short run, as real ones do in
    # a long run. Otherwise the last traces would decide the figure.
    traces = {"median_tokens": 300, "spread": 0.3}
    judge = {"replicas": replicas(4, 4)}
    return cluster(speedup, traces, every=every, reasoner={"slots": 32, **reasoner}, judge=judge)


SLOW_JUDGE = {"slots": 8, "replicas": replicas(1, 0.5)}
SHORT: Json = {"median_tokens": 150, "spread": 0.3}

CASES = {
    "slots-4": Case(reasoner_bound(40, {"slots": 4}, slots=4), 40),
    "slots-32": Case(reasoner_bound(25), 180),
    "slots-512": Case(
        cluster(60, SHORT, ["reasoner"], reasoner={"slots": 512, "replicas": replicas(1)}), 1000
    ),
    "uneven": Case(reasoner_bound(25, replicas=replicas(2, 0.5, 0.25), slots=16), 160, ranks=2),
    "slow-judge": Case(cluster(20, SHORT, judge=SLOW_JUDGE), 180, ranks=2),
    "no-metrics": Case(reasoner_bound(25, {"metrics": False}, replicas=replicas(1.5, 0.5)), 180),
    "short-queues": Case(reasoner_bound(25, {"metrics": False, "queue_limit": 4}), 180, ranks=2),
    "ranks-4": Case(reasoner_bound(25), 180, ranks=4),
    "ranks-16": Case(reasoner_bound(15), 180, ranks=16),
}

METHOD = """The floor is the time in which the busiest pool could do its work with every batch full.
The wall time includes starting and writing the outputs. Start, middle and end are the seconds lost
during the first tenth of that work, the next eight tenths, and from there on. LIMIT marks a row
that says little, since the simulator itself was short of CPU."""


class Timeline:
    """How much of its work each pool had done, and when."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.began = time.monotonic()
        self.samples: list[tuple[float, Json]] = []

    def sample(self, _: object) -> None:
        if not self.samples or time.monotonic() - self.began > self.samples[-1][0] + SAMPLE_S:
            pools = self.rig.stats()["pools"]
            self.samples.append((time.monotonic() - self.began, pools))

    def lost_before(self, model: str, work_s: float) -> float:
        done = [(at, float(pools[model]["least_seconds"])) for at, pools in self.samples]
        at, least_s = next((sample for sample in done if sample[1] >= work_s), done[-1])
        return at - least_s


def run(options: Options) -> None:
    cases = options.chosen(CASES)
    table = Table(
        "Share of the floor",
        METHOD,
        *("Cluster", "Ranks", "Queries", "Busiest ", "Wall s", "Of floor"),
        *("Start", "Middle", "End", "Refused", "Client CPU", "Simulator"),
    )
    for name, case in cases.items():
        queries = options.size or case.queries
        with simulate(options.folder / name, case.scenario, queries) as rig:
            timeline = Timeline(rig)
            cost = rig.measure(run_recipe(ranks=case.ranks), timeline.sample)
            pools = rig.stats()["pools"]
            floor_s, busiest = max((pool["least_seconds"], model) for model, pool in pools.items())
            early, late = (timeline.lost_before(busiest, floor_s * part) for part in (0.1, 0.9))
            refused = sum(pool["errors"].get("429", 0) for pool in pools.values())
            table.row(
                name,
                *(case.ranks, queries, busiest, cost.wall_s, floor_s / cost.wall_s),
                *(early, late - early, cost.wall_s - floor_s - late, refused),
                f"{cost.cpu_s / cost.wall_s:.0%}",
                rig.simulator_load(cost.wall_s),
            )
