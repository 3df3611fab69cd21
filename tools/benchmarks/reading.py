"""Times the reading of a corpus beside Hugging Face `datasets`.

    ninja -C build tracemill-read
    python tools/benchmarks/reading.py HUATUO.jsonl 1000000

The file's rows, with the fields `questions` and `answers`, are numbered and repeated up to that
count. It needs `pip install datasets`.
"""

import csv
import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from reduce import BUILD, measure


def write_corpora(source: Path, rows: int, folder: Path) -> None:
    originals = [json.loads(line) for line in source.read_bytes().splitlines()]
    with (
        (folder / "corpus.json").open("w", encoding="utf-8") as lines,
        (folder / "corpus.csv").open("w", encoding="utf-8", newline="") as table,
    ):
        writer = csv.DictWriter(table, ["questions", "answers"])
        writer.writeheader()
        for number, row in zip(range(rows), itertools.cycle(originals)):
            numbered = {"questions": f"{number} {row['questions']}", "answers": row["answers"]}
            print(json.dumps(numbered, ensure_ascii=False), file=lines)
            writer.writerow(numbered)


def time_datasets(path: Path) -> None:
    """The better of two tries, since the first also loads modules."""
    os.environ.update(HF_HUB_OFFLINE="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
    from datasets import load_dataset  # type: ignore[import-not-found,import-untyped,unused-ignore]

    tries = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as cache:
            began = time.process_time()
            load_dataset(path.suffix[1:], data_files=str(path), cache_dir=cache)
            tries.append(time.process_time() - began)
    print(f"{path.name}, load_dataset: {min(tries):.2f} s CPU", flush=True)


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_corpora(Path(sys.argv[1]), int(sys.argv[2]), folder)
        for path in (folder / "corpus.json", folder / "corpus.csv"):
            command = (BUILD / "tracemill-read", path)
            measure(f"{path.name}, records", *command, output=folder / "count")
            measure(f"{path.name}, screened", *command, "screen", output=folder / "count")
            time_datasets(path)


if __name__ == "__main__":
    main()
