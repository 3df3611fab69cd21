"""Times `reduce` without its report, and near-duplicate removal beside datasketch.

    ninja -C build reduce-workload
    python tools/benchmarks/reduce.py reduce --queries 1000000
    python tools/benchmarks/reduce.py near-duplicates HUATUO.jsonl --rows 1000000 --peer-rows 100000

The second needs `pip install datasketch`, unless --peer-rows is 0.
"""

import argparse
import collections
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

BUILD = Path(os.environ.get("TRACEMILL_BUILD", Path(__file__).resolve().parents[2] / "build"))
THRESHOLD = 0.8
PLANTED_SHARE = 0.2


def measure(label: str, *command: str | Path, output: Path) -> float:
    """Runs a command and returns its CPU seconds."""
    began = time.monotonic()
    with output.open("wb") as sink:
        process = subprocess.Popen(command, stdout=sink)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    cpu = usage.ru_utime + usage.ru_stime
    wall = time.monotonic() - began
    print(f"{label}: {cpu:.2f} s CPU, {wall:.1f} s wall, {usage.ru_maxrss >> 10} MB", flush=True)
    return cpu


def time_reduce(queries: int, folder: Path) -> None:
    run, log = folder / "run", folder / "log"
    subprocess.run([BUILD / "reduce-workload", "fill", run, str(queries)], check=True)
    # The first keeps next to nothing, and so times scores.h5 without the dataset.
    for setting in ("min_pass_rate=1", "keep=1", "min_reward_percentile=50"):
        label = f"{10 * queries} traces, filter.{setting}"
        measure(label, BUILD / "reduce-workload", "reduce", run, f"filter.{setting}", output=log)
    print(f"scores.h5: {(run / 'scores.h5').stat().st_size >> 20} MB")


def questions(corpus: Path, rows: int) -> Iterator[tuple[str, int | None]]:
    """Chinese questions spliced from the corpus's clauses. Some are edits of an earlier one,
    whose row comes with them."""
    with corpus.open(encoding="utf-8") as lines:
        texts = [" ".join(map(str, json.loads(line).values())) for line in lines]
    clauses = sorted({clause for text in texts for clause in re.findall("[一-鿿]{3,20}", text)})
    chance = random.Random(0)
    recent: collections.deque[tuple[str, int]] = collections.deque(maxlen=10_000)
    for row in range(rows):
        if recent and chance.random() < PLANTED_SHARE:
            text, source = chance.choice(recent)
            for _ in range(chance.randint(1, 3)):
                at = chance.randrange(len(text))
                text = text[:at] + chance.choice(clauses)[0] + text[at + chance.randint(0, 1) :]
            yield text, source
        else:
            text = "".join(chance.choices(clauses, k=chance.randint(4, 10)))
            recent.append((text, row))
            yield text, None


def shingles(text: str) -> set[str]:
    return {text[at : at + 3] for at in range(len(text) - 2)}


def is_alike(first: str, second: str) -> bool:
    one, other = shingles(first), shingles(second)
    return len(one & other) / len(one | other) >= THRESHOLD


def datasketch_clusters(texts: list[str], bands: int, rows: int) -> list[int]:
    """Its bulk interface, with candidates taken on trust, which is its quickest use."""
    from datasketch import MinHash, MinHashLSH  # type: ignore[import-not-found,unused-ignore]

    index = MinHashLSH(num_perm=bands * rows, params=(bands, rows))
    pieces = ([piece.encode() for piece in shingles(text)] for text in texts)
    clusters: list[int] = []
    for row, sketch in enumerate(MinHash.generator(pieces, num_perm=bands * rows)):
        clusters.append(min((clusters[other] for other in index.query(sketch)), default=row))
        index.insert(row, sketch, check_duplication=False)
    return clusters


def time_near_duplicates(corpus: Path, rows: int, peer_rows: int, folder: Path) -> None:
    def ours(count: int) -> float:
        with (folder / "texts").open("w", encoding="utf-8") as file:
            file.writelines(text + "\n" for text, _ in questions(corpus, count))
        command = (BUILD / "reduce-workload", "cluster", folder / "texts", str(THRESHOLD))
        return measure(f"tracemill, {count} rows", *command, output=folder / "clusters")

    our_cpu = ours(rows)
    if peer_rows == 0:
        return
    if peer_rows != rows:
        our_cpu = ours(peer_rows)
    made = list(questions(corpus, peer_rows))
    texts = [text for text, _ in made]
    pairs = [
        (row, at) for row, (t, at) in enumerate(made) if at is not None and is_alike(t, texts[at])
    ]

    began = time.process_time()
    theirs = datasketch_clusters(texts, bands=16, rows=6)  # The banding that tracemill uses.
    their_cpu = time.process_time() - began
    print(f"datasketch, {peer_rows} rows: {their_cpu:.1f} s CPU, {their_cpu / our_cpu:.1f}x")
    clusters = [int(line) for line in (folder / "clusters").read_text().split()]
    for name, found in (("tracemill", clusters), ("datasketch", theirs)):
        recall = sum(found[row] == found[source] for row, source in pairs) / len(pairs)
        dropped = sum(first != row for row, first in enumerate(found))
        print(f"{name}: recall {recall:.4f} of {len(pairs)} planted pairs; drops {dropped} rows")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    jobs.add_parser("reduce").add_argument("--queries", type=int, default=1_000_000)
    near = jobs.add_parser("near-duplicates")
    near.add_argument("corpus", type=Path, help="Chinese JSONL, the source of clauses")
    near.add_argument("--rows", type=int, default=1_000_000)
    near.add_argument("--peer-rows", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.job == "reduce":
            time_reduce(options.queries, Path(folder))
        else:
            time_near_duplicates(options.corpus, options.rows, options.peer_rows, Path(folder))


if __name__ == "__main__":
    main()
