"""Takes a model server's command line, notes how it was started, and becomes the simulator."""

import argparse
import json
import os
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("simulator")
parser.add_argument("--pool", type=json.loads)
parser.add_argument("--host")
parser.add_argument("--port", type=int)
arguments = parser.parse_args()

start = {
    "pid": os.getpid(),
    "host": arguments.host,
    "node": os.environ["SLURMD_NODENAME"],
    "gpus": os.environ["CUDA_VISIBLE_DEVICES"],
}
with Path(f"starts-{arguments.port}.jsonl").open("a") as starts:
    print(json.dumps(start), file=starts)

scenario = Path(f"scenario-{arguments.port}.json")
pool = arguments.pool | {"replicas": [{"port": arguments.port}]}
scenario.write_text(json.dumps({"pools": [pool]}))
os.execv(arguments.simulator, [arguments.simulator, scenario])
