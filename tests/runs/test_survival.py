"""Signals, kills, faults and outages lose nothing and change no score."""

import json
import os
import pathlib
import random
import re
import resource
import signal

import numpy as np
import pytest
from harness import pools, wait_until

PACED = 60  # A speedup at which requests are under way when the test steps in.
ENDLESS = 20_000  # Rows, so that no run ends before then.
COMPARED = "--limit=200"
FAULTS = dict.fromkeys(["408", "429", "500", "503", "reset", "cut", "error_event", "html"], 0.012)


def answered(simulator):
    return simulator.stats()["answered"]


def wait_for_replies(simulator, count):
    target = answered(simulator) + count
    wait_until(lambda: answered(simulator) >= target)


def ranks_of(mpirun):
    children = pathlib.Path(f"/proc/{mpirun.pid}/task/{mpirun.pid}/children")
    return [int(pid) for pid in children.read_text().split()]


@pytest.fixture
def paced(project, simulate):
    """A simulator that takes its time, beside the run "clean" that nothing disturbed."""

    def prepare(**scenario):
        project.prepare(simulate(), ENDLESS)
        project.run(COMPARED, out="clean")
        simulator = simulate(speedup=PACED, **scenario)
        project.write_recipe(simulator)
        return simulator

    return prepare


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_drain_wastes_no_request(project, paced, ranks):
    simulator = paced()
    job = project.start_run(ranks=ranks)
    wait_for_replies(simulator, 500)
    job.send_signal(signal.SIGUSR1)
    project.finish(job, 75)

    assert project.status()["reason"] == "drained"
    assert project.status()["new_replies"] == answered(simulator)
    assert not any(pool["hung_up"] for pool in simulator.stats()["pools"].values())
    assert (project.folder / "out/scores.h5").exists()
    assert sum(log.stat().st_size for log in project.folder.glob("out/store/db/*.log")) == 0
    project.run(COMPARED)
    assert simulator.stats()["answered_twice"] == 0
    project.assert_same_results("clean", "out")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_signal_to_any_rank_saves_and_exits(project, paced, stop):
    simulator = paced()
    job = project.start_run(ranks=2)
    wait_for_replies(simulator, 1500)
    os.kill(ranks_of(job)[stop == signal.SIGTERM], stop)
    project.finish(job, 75)

    saved = project.status()["new_replies"]
    assert project.status()["reason"] == "terminated"
    unheard = answered(simulator) - saved
    assert unheard < saved
    project.run(COMPARED)
    assert simulator.stats()["answered_twice"] <= unheard
    project.assert_same_results("clean", "out")


def test_max_time(project, simulate):
    project.prepare(simulate(speedup=0.01))
    assert "--max-time" in project.run("--max-time", "1s", status=75).stderr
    assert project.status()["reason"] == "max_time"


def kill_repeatedly(project, simulator, times):
    chance = random.Random(7)
    for _ in range(times):
        job = project.start_run(ranks=chance.randint(1, 4))
        wait_for_replies(simulator, chance.randint(50, 400))
        os.kill(chance.choice(ranks_of(job)), signal.SIGKILL)
        assert project.finish(job, None).returncode != 0


def test_kills_faults_and_an_outage_change_nothing(project, paced):
    simulator = paced(faults=FAULTS)
    replica = simulator.urls["reasoner"][0]
    kill_repeatedly(project, simulator, 2)
    simulator.take_down(replica)
    kill_repeatedly(project, simulator, 2)
    simulator.bring_up(replica)
    project.run(COMPARED, ranks=2)
    project.assert_same_results("clean", "out")


def test_scores_belong_to_their_text_when_no_reply_repeats(project, simulate):
    simulator = simulate(speedup=PACED, repeatable=False)
    project.prepare(simulator, ENDLESS)
    kill_repeatedly(project, simulator, 4)
    project.run(COMPARED)

    ledger, scores = simulator.ledger(), project.scores()
    rewards = scores["traces/reward"][scores["traces/dropped_by"] == "none"]
    assert len(rewards) > 50
    for row, reward in zip(project.dataset(), rewards, strict=True):
        trace = re.search(r"\[sim (\w+)", row["messages"][1]["content"])[1]
        assert reward in ledger[trace]["rewards"]


def test_a_silent_request_is_asked_again(project, simulate):
    project.prepare(simulate())
    project.run(out="clean")
    project.write_recipe(simulate(pools=pools(judge={"faults": {"hang": 0.1}})))
    project.run("--set", "models.judge.timeout_s=1")
    assert project.status()["models"]["judge"]["faults"] > 0
    project.assert_same_results("clean", "out")


def test_a_dead_replica_is_left_and_rejoined(project, simulate):
    simulator = simulate(speedup=PACED)
    project.prepare(simulator, ENDLESS)
    replica = simulator.urls["reasoner"][1]
    simulator.take_down(replica)
    project.start_run()
    wait_for_replies(simulator, 300)
    wait_until(lambda: f"DOWN  reasoner at {replica}" in project.call("status", "out").stdout)
    simulator.bring_up(replica)
    wait_until(lambda: f"up    reasoner at {replica}" in project.call("status", "out").stdout)


def test_a_loading_server_is_waited_for(project, simulate):
    project.prepare(simulate(pools=pools(judge={"loading_s": 2})))
    project.run()
    assert not np.isnan(project.scores()["traces/precision"]).any()


def test_failed_calls_are_not_scores_and_are_tried_again(project, simulate):
    broken = {"model": "judge", "match": "patient 4?", "status": 500, "body": "out of memory"}
    project.prepare(simulate(script=[broken]))
    said = project.run("--set", "models.judge.retries=1", status=69).stderr
    scores = project.scores()
    assert "4 calls failed" in said
    assert "out of memory" in said
    assert list(np.isnan(scores["traces/precision"])) == list(scores["traces/query"] == 4)

    mended = simulate()
    project.write_recipe(mended)
    project.run()
    assert answered(mended) == 8


def test_one_request_that_a_gateway_always_fails_is_no_outage(project, simulate):
    broken = {"model": "expert-a", "match": "patient 4?", "status": 504, "body": "<html>"}
    project.prepare(simulate(script=[broken]))
    project.run("--set", "models.expert-a.retries=2", status=69)
    assert project.status()["reason"] == "calls_failed"
    assert project.dataset()


def test_max_tokens_is_fitted_and_a_long_prompt_is_a_status(project, simulate):
    project.write_recipe(simulate(pools=pools(reasoner={"context": 2000})))
    project.write_corpus(
        [{"question": "Why?", "answer": "So."}, {"question": "Why so? " * 2000, "answer": "So."}]
    )
    project.run()
    assert list(project.scores()["traces/status"]) == ["ok"] * 4 + ["too_long"] * 4


def test_one_writer_with_readers_beside_it(project, simulate):
    simulator = simulate(speedup=PACED)
    project.prepare(simulator, ENDLESS)
    job = project.start_run()
    wait_for_replies(simulator, 1000)

    assert f"process {job.pid}" in project.run(status=2).stderr
    project.call("reduce", "out")
    assert {"ok", "unfinished"} == set(project.scores()["queries/status"])
    assert json.loads(project.call("status", "out", "--json").stdout)["state"] == "running"
    job.kill()
    project.finish(job, None)
    assert project.call("status", "out", "--watch").stdout.startswith("Killed")
    project.run("--limit", 3)


def test_a_suspended_writer_keeps_its_status_and_holds_up_no_reader(project, simulate):
    project.prepare(simulate(speedup=PACED), ENDLESS)
    job = project.start_run()
    wait_until((project.folder / "out/status.json").exists)
    job.send_signal(signal.SIGSTOP)
    try:
        readers = [project.start("reduce", "out"), project.start("status", "out", "--watch")]
        project.run(status=2)
        project.run("--set", "generate.tracse=3", status=2)
        assert project.status()["state"] == "running"
        for reader in readers:
            assert "suspended" in project.finish(reader, 1).stderr
        assert not list((project.folder / "out/store/readers").iterdir())
    finally:
        job.send_signal(signal.SIGCONT)
    project.call("reduce", "out")


def test_a_full_disk_loses_nothing_that_was_saved(project, paced):
    simulator = paced()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    assert "out/store" in project.run(COMPARED, status=1, preexec_fn=limit_file_size).stderr
    project.run(COMPARED)
    assert project.status()["models"]["reasoner"]["reused"] > 0
    assert simulator.stats()["answered_twice"] < project.status("clean")["new_replies"] / 4
    project.assert_same_results("clean", "out")


def test_a_low_limit_on_open_files_only_slows_the_run(project, paced):
    paced()

    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (160, 160))

    project.run(COMPARED, preexec_fn=limit_open_files)
    assert sum(model["faults"] for model in project.status()["models"].values()) > 0
    project.assert_same_results("clean", "out")
