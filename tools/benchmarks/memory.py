"""Peak resident memory of a worker under load, and of rank 0 on a large corpus."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial

from clusters import cluster, replicas
from compare import NEEDED_F1
from rig import HERE, STOPPED, Command, Options, run_recipe, simulate
from table import Table

METHOD = """`worker` is the second of two ranks that share 1,024 slots of long traces. In
`worker-f1` a query writes its traces in turn, so more queries are open. `rank-0` reads, screens and
stores every row while it works on the first, and is then drained, so that it writes the outputs."""

Figures = tuple[int, float, float]  # Rows, peak MB and wall seconds.


def worker(name: str, rows: int, words: list[str], options: Options) -> Figures:
    rows = options.size or rows
    wide = {"slots": 512, "replicas": replicas(1, 1)}
    scenario = cluster(60, {"median_tokens": 2000, "loop_share": 0.01}, reasoner=wide)
    with simulate(options.folder / name, scenario, rows) as rig:
        watched: Command = [sys.executable, HERE / "peak.py"]
        cost = rig.measure(run_recipe(*words, ranks=2, each_under=watched))
        return rows, float((rig.folder / "peak.1").read_text()), cost.wall_s


def rank_0(options: Options) -> Figures:
    rows = options.size or 1_000_000
    scenario = cluster(5, {"median_tokens": 300})
    with simulate(options.folder / "rank-0", scenario, rows, characters=12) as rig:
        status = rig.folder / "out" / "status.json"
        is_draining = False

        def drain_once_read(job: "subprocess.Popen[bytes]") -> None:
            nonlocal is_draining
            if is_draining or not status.exists():
                return
            if json.loads(status.read_text())["progress"]["rows"] == rows:
                is_draining = True
                os.kill(job.pid, signal.SIGUSR1)

        cost = rig.measure(run_recipe(), drain_once_read, statuses=(0, STOPPED))
        return rows, cost.peak_mb, cost.wall_s


CASES: dict[str, Callable[[Options], Figures]] = {
    "worker": partial(worker, "worker", 300, []),
    "worker-f1": partial(worker, "worker-f1", 6000, NEEDED_F1),
    "rank-0": rank_0,
}


def run(options: Options) -> None:
    cases = options.chosen(CASES)
    table = Table("Memory", METHOD, "Process", "Corpus rows", "Peak MB", "Wall s")
    for name, case in cases.items():
        table.row(name, *case(options))
