"""A real Slurm cluster of two nodes with make-believe GPUs, on this machine's loopback."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PATIENCE_S

SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
PROGRAMS = ["munged", "mungekey", "slurmctld", "slurmd", "sbatch"]
NODES = ["n1", "n2"]
GPUS = 8

SETTINGS = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={port}
SlurmUser={user}
SlurmdUser={user}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A requeued job waits until its old credential has expired.
AuthInfo=socket={root}/munge.sock,cred_expire=5
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/%n/spool
# PMIx fails on two nodes that share this.
TmpFS={root}/%n/tmp
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/%n/slurmd.pid
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=30
KillWait=10
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
PartitionName=test Nodes=ALL Default=YES State=UP
"""


def is_installed():
    return all(shutil.which(program, path=SEARCH_PATH) for program in PROGRAMS)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def poll(condition, explain):
    """Slower than the harness's wait, since each look starts a program."""
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)


class Cluster:
    def __init__(self, root):
        self.root = root
        self.daemons = []
        # Tests that run on a cluster must not reach its Slurm.
        inherited = ("SLURM", "SBATCH_", "SRUN_", "SQUEUE_", "SCANCEL_", "SINFO_", "TRACEMILL")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(inherited)} | {
            "PATH": SEARCH_PATH,
            "SLURM_CONF": str(root / "slurm.conf"),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            # Shared memory breaks between two nodes that are one machine.
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_oob_tcp_if_include": "lo",
        }

    def configure(self):
        port, *node_ports = free_ports(1 + len(NODES))
        settings = SETTINGS.format(root=self.root, port=port, user=getpass.getuser())
        (self.root / "state").mkdir()
        for node, node_port in zip(NODES, node_ports, strict=True):
            (self.root / node / "spool").mkdir(parents=True)
            (self.root / node / "tmp").mkdir()
            settings += (
                f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={node_port}"
                f" CPUs=64 RealMemory=64000 Gres=gpu:{GPUS}\n"
            )
        for gpu in range(GPUS):
            (self.root / f"gpu{gpu}").symlink_to(os.devnull)  # Slurm wants a device.
        (self.root / "gres.conf").write_text(f"Name=gpu File={self.root}/gpu[0-{GPUS - 1}]\n")
        (self.root / "slurm.conf").write_text(settings)

    def start(self):
        self.configure()
        self.run("mungekey", "--create", "--keyfile", self.root / "munge.key")
        files = [f"--{kind}-file={self.root}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.spawn("munged", "--foreground", "--force", f"--socket={self.root}/munge.sock", *files)
        poll((self.root / "munge.sock").exists, self.log)
        self.spawn("slurmctld", "-D", "-c")
        for node in NODES:
            self.spawn("slurmd", "-D", "-N", node)
        poll(lambda: self.run("sinfo", "-hNo", "%t").split() == ["idle"] * 2, self.log)

    def stop(self):
        for daemon in reversed(self.daemons):
            daemon.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                daemon.wait(10)
            daemon.kill()

    def cancel_jobs(self):
        self.run("scancel", "--partition=test")
        poll(lambda: not self.run("squeue", "--noheader"), self.log)

    def spawn(self, *command):
        with (self.root / "daemons.log").open("a") as log:
            self.daemons.append(subprocess.Popen(command, env=self.env, stdout=log, stderr=log))

    def log(self):
        return (self.root / "daemons.log").read_text()[-5000:]

    def run(self, *command, cwd=None, env=None):
        env = self.env | {name: str(value) for name, value in (env or {}).items()}
        done = subprocess.run(map(str, command), cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def submit(self, folder, *arguments, **env):
        return Job(self, self.run("sbatch", "--parsable", *arguments, cwd=folder, env=env), folder)


class Job:
    def __init__(self, cluster, number, folder):
        self.cluster = cluster
        self.number = number
        self.log_file = folder / f"tracemill-{number}.log"

    def log(self):
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def fields(self):
        words = self.cluster.run("scontrol", "show", "job", self.number).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def has_ended(self):
        return self.fields()["JobState"] in ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT")

    def wait_until(self, condition):
        poll(lambda: condition() or self.has_ended(), self.log)
        assert condition(), self.log()

    def outcome(self):
        """Waits for the end, and returns the state, the exit status and the number of requeues."""
        self.wait_until(self.has_ended)
        fields = self.fields()
        return fields["JobState"], int(fields["ExitCode"].split(":")[0]), int(fields["Restarts"])

    def scancel(self, *options):
        self.cluster.run("scancel", *options, self.number)


@contextlib.contextmanager
def running():
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm-", ignore_cleanup_errors=True) as root:
        cluster = Cluster(Path(root))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
