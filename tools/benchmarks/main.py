"""Measures tracemill on the simulator. Compare figures from one run on an idle machine."""

import argparse
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import compare
import cpu
import floor
import memory
import resume
import scaling
from rig import BenchmarkError, Options

SUITES: dict[str, Callable[[Options], None]] = {
    "floor": floor.run,
    "effort": compare.run_efforts,
    "cpu": cpu.run,
    "memory": memory.run,
    "resume": resume.run,
    "scaling": scaling.run,
    "peers": compare.run_peers,
    "peers-cpu": cpu.run_peers,
}

EXAMPLES = """examples:
  tools/benchmark floor:uneven,ranks-16 --size 1200
  tools/benchmark memory:rank-0 --size 33000000
  tools/benchmark resume --size 1000000
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/benchmark",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "suites",
        nargs="*",
        metavar="SUITE[:CASE,...]",
        help=f"{', '.join(SUITES)}; by default all but the peers, which install 1 GB",
    )
    parser.add_argument("--size", type=int, help="corpus rows, in place of each case's own number")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave runs and logs in a new DIR")
    arguments = parser.parse_intermixed_args()
    for word in arguments.suites:
        if word.partition(":")[0] not in SUITES:
            parser.error(f"no suite is called {word}; there are {', '.join(SUITES)}")
    if arguments.size is not None and arguments.size < 1:
        parser.error("--size must be at least 1")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that what it started is ended.
    # Containers run as root.
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    for word in arguments.suites or [name for name in SUITES if not name.startswith("peers")]:
        name, _, cases = word.partition(":")
        with tempfile.TemporaryDirectory(prefix="tracemill-benchmark-") as scratch:
            folder = (arguments.keep or Path(scratch)).resolve() / name
            SUITES[name](Options(folder, cases.split(",") if cases else [], arguments.size))


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"tools/benchmark: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
