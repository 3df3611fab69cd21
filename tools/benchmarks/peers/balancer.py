"""haproxy in front of each model's replicas, for frameworks that take one URL a model."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from method import SEATS_A_REPLICA

SETTINGS = """
global
  maxconn 8000
  nbthread 1
defaults
  mode http
  balance leastconn
  timeout connect 1h
  timeout client 1h
  timeout server 1h
"""


@contextlib.contextmanager
def balanced(urls: dict[str, list[str]]) -> Iterator[dict[str, str]]:
    """Gives each model's URL. haproxy runs as a daemon, so its CPU does not count as a child's."""
    doors = {model: socket.create_server(("127.0.0.1", 0), backlog=4096) for model in urls}
    lines = [SETTINGS]
    for model, door in doors.items():
        lines += [f"listen {model}", f"  bind fd@{door.fileno()}"]
        for number, url in enumerate(urls[model]):
            lines.append(f"  server r{number} {urlsplit(url).netloc} maxconn {SEATS_A_REPLICA}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the daemon is ended then too.
    with tempfile.TemporaryDirectory() as folder:
        settings, pid = Path(folder, "haproxy.cfg"), Path(folder, "pid")
        settings.write_text("\n".join(lines) + "\n")
        descriptors = [door.fileno() for door in doors.values()]
        command = ["haproxy", "-D", "-f", str(settings), "-p", str(pid)]
        subprocess.run(command, check=True, pass_fds=descriptors)
        daemon = int(pid.read_text())
    try:
        yield {model: f"http://127.0.0.1:{door.getsockname()[1]}" for model, door in doors.items()}
    finally:
        os.kill(daemon, signal.SIGTERM)
