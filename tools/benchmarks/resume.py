"""How long the servers wait when a run with many finished queries is started again."""

import os
import signal
import subprocess
import time

from clusters import instant
from rig import BUILD, STOPPED, Options, run_recipe, simulate, tracemill
from table import Table

REAL_QUERIES = 100

METHOD = """The store holds copies of a hundred real outcomes, each of ten scored traces, and the
text of the kept traces only. `reduce` writes every output. `run` is timed from its start to its
first request to a model."""


def run(options: Options) -> None:
    options.chosen({})
    finished = options.size or 100_000
    columns = ("Finished queries", "reduce s", "Its peak MB", "First request s", "Its peak MB")
    table = Table("Coming back to a large run", METHOD, *columns)
    with simulate(options.folder, instant(600), finished + 1000) as rig:
        rig.measure(run_recipe("--limit", min(REAL_QUERIES, finished)))
        rig.measure([BUILD / "tracemill-fill", "out", finished])
        reduced = rig.measure(tracemill("reduce", "out"))
        before = rig.total("requests")
        asked_at: list[float] = []

        def stop_once_asked(job: "subprocess.Popen[bytes]") -> None:
            if not asked_at and rig.total("requests") > before:
                asked_at.append(time.monotonic())
                os.kill(job.pid, signal.SIGTERM)

        began = time.monotonic()
        cost = rig.measure(run_recipe(), stop_once_asked, statuses=(0, STOPPED))
        table.row(
            f"{finished:,}", reduced.wall_s, reduced.peak_mb, asked_at[0] - began, cost.peak_mb
        )
