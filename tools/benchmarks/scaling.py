"""Each command on an input, and on one ten times the size."""

from clusters import instant
from rig import Cost, Options, run_recipe, simulate, tracemill
from table import Table

# They run in this order, in a folder with recipe.yml, corpus.jsonl and the finished run `out`.
COMMANDS = {
    "run": run_recipe(),
    "run-again": run_recipe(),
    "check": tracemill("check", "recipe.yml"),
    "status": tracemill("status", "out"),
    "reduce": tracemill("reduce", "out", "--set", "filter.keep=2"),
    "export": tracemill("export", "out", "--format", "stepwise", "--to", "steps.jsonl"),
    "report": tracemill("report", "out"),
    "show": tracemill("show", "out", "0"),
    "plan": tracemill("plan", "out"),
    "review": tracemill("review", "out", "--to", "review.csv"),
    "calibrate": tracemill("calibrate", "out", "--out", "measured"),
}

METHOD = """The whole recipe on servers that answer at once. A command whose time grows more than
tenfold grows faster than its input."""


def measure_all(options: Options, queries: int, names: list[str]) -> dict[str, Cost]:
    with simulate(options.folder / str(queries), instant(200), queries) as rig:
        needed = [name for name in COMMANDS if name == "run" or name in names]
        return {name: rig.measure(COMMANDS[name]) for name in needed}


def run(options: Options) -> None:
    names = list(options.chosen(COMMANDS))
    queries = options.size or 200
    table = Table(
        "Scaling",
        f"{METHOD} {queries:,} queries, then {10 * queries:,}.",
        *("Command", "Wall s", "Wall s, 10x", "CPU s", "CPU s, 10x", "CPU growth"),
        *("Peak MB", "Peak MB, 10x"),
    )
    smaller, larger = (measure_all(options, size, names) for size in (queries, 10 * queries))
    for name in names:
        small, large = smaller[name], larger[name]
        table.row(
            name,
            *(small.wall_s, large.wall_s, small.cpu_s, large.cpu_s, large.cpu_s / small.cpu_s),
            *(small.peak_mb, large.peak_mb),
        )
