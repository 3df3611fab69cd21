"""The job scripts, under a real Slurm."""

import json
import os
import shlex
import signal
import socket
import sys
from pathlib import Path

import pytest
import slurm_cluster
from harness import SIMULATOR, SOURCE, TRACEMILL, read_lines

pytestmark = pytest.mark.skipif(not slurm_cluster.is_installed(), reason="Slurm is not installed")

LAUNCHERS = pytest.mark.parametrize(
    "launcher", ["", "mpirun --bind-to none"], ids=["srun", "mpirun"]
)
ROWS = 12


@pytest.fixture(scope="module")
def shared_cluster():
    with slurm_cluster.running() as cluster:
        yield cluster


@pytest.fixture
def submit(shared_cluster, project):
    def submit(script, *words, options=(), **env):
        size = ["--nodes=2", "--ntasks-per-node=1", *options]
        path = os.path.relpath(SOURCE / "slurm" / script, project.folder)
        return shared_cluster.submit(
            project.folder, *size, path, *words, TRACEMILL=TRACEMILL, **env
        )

    yield submit
    shared_cluster.cancel_jobs()


@pytest.fixture
def submit_run(submit):
    return lambda *words, **keys: submit("tracemill.sbatch", "recipe.yml", "out", *words, **keys)


def edit_models(project, **changes):
    """A run reads its recipe once, so this changes only later attempts."""
    path = project.folder / "recipe.yml"
    recipe = json.loads(path.read_text())
    for name, keys in changes.items():
        recipe["models"][name] |= keys
    path.write_text(json.dumps(recipe))


def prepare_slow_run(project, simulator):
    """It takes minutes until `speed_up`, so that a test's signal is never too late."""
    project.prepare(simulator, ROWS)
    edit_models(project, judge={"requests_per_minute": 20})


def speed_up(project, job):
    """Waits until the first attempt has saved a reply."""
    status = project.folder / "out/status.json"
    job.wait_until(lambda: status.exists() and project.status()["new_replies"] > 0)
    edit_models(project, judge={"requests_per_minute": None})


def assert_finished_after_one_requeue(project, job, reason):
    assert job.outcome() == ("COMPLETED", 0, 1), job.log()
    assert f"requeueing ({reason})" in job.log()
    assert project.status()["ranks"] == 2
    project.run(out="unbroken")
    project.assert_same_results("out", "unbroken")


def ranks_of(project):
    """The process ids of the job's ranks, in order."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "exe").samefile(TRACEMILL) and (process / "cwd").samefile(project.folder):
                variables = (process / "environ").read_text().split("\0")
                rank = next(entry for entry in variables if entry.startswith("PMIX_RANK="))
                found[rank] = int(process.name)
        except OSError:
            continue
    return [found[rank] for rank in sorted(found)]


@LAUNCHERS
def test_a_signalled_job_requeues_and_buys_nothing_twice(project, simulator, submit_run, launcher):
    prepare_slow_run(project, simulator)
    job = submit_run(TRACEMILL_LAUNCHER=launcher)
    speed_up(project, job)
    job.scancel("--batch", "--signal=USR1")
    job.outcome()
    assert simulator.stats()["answered_twice"] == 0
    assert_finished_after_one_requeue(project, job, "drained")


@LAUNCHERS
def test_a_job_outlives_a_dead_rank(project, simulator, submit_run, launcher):
    prepare_slow_run(project, simulator)
    job = submit_run(TRACEMILL_LAUNCHER=launcher)
    speed_up(project, job)
    os.kill(ranks_of(project)[1], signal.SIGKILL)
    assert_finished_after_one_requeue(project, job, "rank_died")


def test_a_job_requeues_before_its_time_limit(project, simulator, submit_run):
    prepare_slow_run(project, simulator)
    job = submit_run(options=["--time=2"], TRACEMILL_MARGIN_S=105)
    speed_up(project, job)
    assert_finished_after_one_requeue(project, job, "max_time")


def test_rescoring_stored_replies_is_progress(project, simulate, submit_run):
    project.prepare(simulate(), ROWS)
    project.run("--limit", ROWS - 1)
    project.write_recipe(simulate(speedup=0.001), reward=None)
    job = submit_run("--max-time", "4s")
    assert job.outcome() == ("FAILED", 75, 1), job.log()
    assert "requeueing (max_time)" in job.log()
    assert project.status()["progress"]["resumed"] == ROWS - 1


def test_an_unreachable_model_is_retried_only_while_there_is_progress(
    project, simulate, submit_run
):
    simulator = simulate(script=[{"model": "judge", "status": 503, "body": "down"}])
    project.prepare(simulator, 2)
    edit_models(project, judge={"wait_s": 2})
    job = submit_run()
    assert job.outcome() == ("FAILED", 69, 1), job.log()
    assert "this attempt made no progress" in job.log()


@LAUNCHERS
def test_a_cancelled_job_stays_cancelled(project, simulator, submit_run, launcher):
    prepare_slow_run(project, simulator)
    job = submit_run(TRACEMILL_LAUNCHER=launcher)
    speed_up(project, job)
    job.scancel()
    state, _, requeues = job.outcome()
    assert (state, requeues) == ("CANCELLED", 0)
    assert "requeueing" not in job.log()
    assert not ranks_of(project)


def test_a_bad_recipe_is_not_requeued_on_an_earlier_status(project, simulator, submit_run):
    project.prepare(simulator, 2)
    project.run()
    job = submit_run("--set", "generate.tracse=3")
    assert job.outcome() == ("FAILED", 2, 0), job.log()
    assert "tracse" in job.log()
    assert "not requeued (bad_input)" in job.log()


def test_a_launcher_mismatch_is_explained(project, simulator, submit_run):
    project.prepare(simulator, 2)
    job = submit_run(TRACEMILL_LAUNCHER="srun --mpi=none")
    assert job.outcome() == ("FAILED", 2, 0), job.log()
    assert "2 separate one-rank jobs" in job.log()
    assert not (project.folder / "out").exists()


def stand_in(model, **pool):
    """A placement list's COMMAND. The server takes a second to load."""
    pool = {"model": model, "loading_s": 1, "step_ms": 0.1, **pool}
    script = Path(__file__).with_name("stand_in_server.py")
    return shlex.join([sys.executable, str(script), str(SIMULATOR), "--pool", json.dumps(pool)])


@pytest.fixture
def submit_with_servers(project, submit):
    def submit_with_servers(placement, *words, **keys):
        (project.folder / "my.servers").write_text(placement, encoding="utf-8")
        return submit("with-servers.sbatch", "my.servers", "recipe.yml", "out", *words, **keys)

    return submit_with_servers


def starts_on(project, port):
    path = project.folder / f"starts-{port}.jsonl"
    return read_lines(path) if path.exists() else []


def assert_stopped(project, *ports):
    for port in ports:
        assert starts_on(project, port)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


@LAUNCHERS
def test_servers_are_placed_restarted_and_stopped(
    project, simulator, submit_with_servers, launcher
):
    prepare_slow_run(project, simulator)
    first, second, judge = ports = slurm_cluster.free_ports(3)
    reasoner = stand_in("reasoner", kind="reasoner")
    placement = (
        f"\ufeff# As saved on Windows.\r\n\r\n"
        f"reasoner 0 0,2-3 {first} {reasoner} # A comment.\r\n"
        f"reasoner\t1-\tall\t{second} \\\r\n  {reasoner}\r\n"
        f"judge 1 none {judge} SOME_SETTING=1 {stand_in('judge')}"
    )
    job = submit_with_servers(placement, "--limit", ROWS - 1, TRACEMILL_LAUNCHER=launcher)
    speed_up(project, job)
    os.kill(starts_on(project, judge)[0]["pid"], signal.SIGKILL)

    assert job.outcome() == ("COMPLETED", 0, 1), job.log()
    assert f"the server judge-n2-{judge} has stopped" in job.log()
    places = [[(each["node"], each["gpus"]) for each in starts_on(project, port)] for port in ports]
    assert places == [[("n1", "0,2,3")] * 2, [("n2", "0,1,2,3,4,5,6,7")] * 2, [("n2", "")] * 2]
    assert len(project.scores()["queries/status"]) == ROWS - 1
    assert simulator.answered()["reasoner"] == simulator.answered()["judge"] == 0
    assert_stopped(project, *ports)


def test_a_server_that_fails_to_load_stops_the_rest(project, simulator, submit_with_servers):
    project.prepare(simulator, 2)
    good, bad = slurm_cluster.free_ports(2)
    failing = f"bash -c 'until [ -s starts-{good}.jsonl ]; do sleep 0.1; done; echo out of memory'"
    job = submit_with_servers(
        f"judge 0 0 {good} {stand_in('judge')}\nreasoner 0 1 {bad} {failing}\n",
        options=["--nodes=1"],
    )
    assert job.outcome() == ("FAILED", 1, 0), job.log()
    assert "out of memory" in job.log()
    assert starts_on(project, good)[0]["host"] == "127.0.0.1"
    assert_stopped(project, good)


@pytest.mark.parametrize(
    ("line", "status", "complaint"),
    [
        ("judge 2 0 {free} {command}", 2, "my.servers:2: NODES is 2, but the job has 2"),
        ("judge 0 6-8 {free} {command}", 2, "my.servers:2: GPUS is 6-8, but the job has 8"),
        ("judge 0 0 {command}", 2, "my.servers:2: PORT is a number"),
        ("judge 0 0 {free} {command} 'open", 2, "my.servers:2: COMMAND is not"),
        ("jugde 0 0 {free} {command}", 2, "models.jugde"),
        ("judge 0 0 {taken} {command}", 1, "is in use"),
    ],
)
def test_a_slip_starts_no_server(project, simulator, submit_with_servers, line, status, complaint):
    project.prepare(simulator, 2)
    [free] = slurm_cluster.free_ports(1)
    taken = simulator.urls["judge"][0].removesuffix("/v1").rpartition(":")[2]
    job = submit_with_servers(
        "#\n" + line.format(free=free, taken=taken, command=stand_in("judge"))
    )
    assert job.outcome() == ("FAILED", status, 0), job.log()
    assert complaint in job.log()
    assert not list(project.folder.glob("starts-*"))
