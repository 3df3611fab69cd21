"""The CPU time that the client takes from the node's model servers."""

from pathlib import Path

from clusters import cluster, instant, replicas
from compare import PEERS, PLAIN_SCRIPT, driver
from rig import Command, Json, Options, run_recipe, simulate
from table import Table

QUERIES = 1200
WHOLE_REPLIES = instant(1100)

# The steps are slow enough for a client to meet each event alone, as it does with a real server.
ONE_TOKEN_EVENTS = cluster(
    1,
    {"median_tokens": 500, "spread": 0.1},
    ["reasoner"],
    {"tokens_per_event": 1, "step_ms": 8, "sequence_ms": 0, "prefill_ms": 0},
    reasoner={"slots": 128, "replicas": replicas(1)},
)

# The scenario, its queries, what is counted, and the script to compare with.
CASES = {
    "request": (WHOLE_REPLIES, QUERIES, "answered", PLAIN_SCRIPT),
    "event": (ONE_TOKEN_EVENTS, 36, "output_tokens", driver("bare_stream")),
}

METHOD = """User and system time of the whole process, with tracemill's store on. `request` is the
whole recipe with each reply in one piece; the script stores only its results. `event` is generation
alone with one token an event; the script only parses the events and joins their text."""


PEERS_METHOD = """User and system time of the whole process on the whole recipe, with each reply in
one piece and each client's store or cache on. tracemill runs again beside each peer, since the
machine's speed drifts."""


def microseconds_each(
    folder: Path, scenario: Json, queries: int, figure: str, command: Command
) -> float:
    with simulate(folder, scenario, queries) as rig:
        return 1e6 * rig.measure(command).cpu_s / rig.total(figure)


def run(options: Options) -> None:
    columns = ("For each", "tracemill µs", "aiohttp µs", "Share of aiohttp's")
    table = Table("Client CPU", METHOD, *columns)
    for name, (scenario, queries, figure, script) in options.chosen(CASES).items():
        work = (scenario, options.size or queries, figure)
        theirs = microseconds_each(options.folder / name / "aiohttp", *work, script)
        ours = microseconds_each(options.folder / name / "tracemill", *work, run_recipe())
        table.row(name, ours, theirs, ours / theirs)


def run_peers(options: Options) -> None:
    peers = options.chosen({name: PEERS[name] for name in PEERS if name != "tracemill"})
    columns = ("Peer", "Its µs a request", "tracemill's", "Times less")
    table = Table("Client CPU against peers", PEERS_METHOD, *columns)
    work = (WHOLE_REPLIES, options.size or QUERIES, "answered")
    for name, command in peers.items():
        theirs = microseconds_each(options.folder / name / "peer", *work, command)
        ours = microseconds_each(options.folder / name / "tracemill", *work, run_recipe())
        table.row(name, theirs, ours, theirs / ours)
