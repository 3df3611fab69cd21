"""Runs one rank's command, and leaves its peak memory in MB in the file peak.RANK."""

import os
import resource
import subprocess
import sys
from pathlib import Path

# The rank inherits the descriptors by which it reaches its launcher.
status = subprocess.call(sys.argv[1:], close_fds=False)
peak_kb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
Path(f"peak.{os.environ['OMPI_COMM_WORLD_RANK']}").write_text(str(peak_kb / 1024))
sys.exit(status)
