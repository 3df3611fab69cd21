"""`plan`, against the runs that it predicts."""

import json

import pytest
from harness import pools


def planned(project, *words):
    return json.loads(project.call("plan", "out", *words, "--json").stdout)


def holds(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def test_a_sample_predicts_the_whole_run(project, simulator):
    project.prepare(simulator, count=200)
    project.run("--sample", 50)
    plan = planned(project, "--price", "judge=2/10")
    assert (plan["pilot_rows"], plan["rows"]) == (50, 200)
    assert not any("first rows" in note for note in plan["notes"])

    project.run()
    served = simulator.stats()["pools"]
    assert holds(plan["traces_kept"], len(project.dataset()))
    for load in plan["loads"]:
        truth = served[load["model"]]
        assert load["calls"]["value"] == truth["answered"]
        assert holds(load["output_tokens"], truth["output_tokens"])
        assert holds(load["prompt_tokens"], truth["prompt_tokens"])
    judge = served["judge"]
    cost = (2 * judge["prompt_tokens"] + 10 * judge["output_tokens"]) / 1e6
    assert holds(plan["token_cost"], cost)
    assert planned(project, "--price", "judge=2/10")["token_cost"]["low"] == pytest.approx(cost)


def test_a_row_brings_its_descendants(project, simulator):
    project.prepare(simulator, count=80, evolve={"model": "judge", "rounds": 2})
    project.run("--sample", 40)
    plan = planned(project)
    assert (plan["pilot_rows"], plan["rows"]) == (40, 80)
    assert plan["traces_kept"]["value"] == pytest.approx(2 * len(project.dataset()))
    served = simulator.stats()["pools"]
    for load in plan["loads"]:
        assert load["calls"]["value"] == pytest.approx(2 * served[load["model"]]["answered"])
    assert plan["evolved"]["value"] > 0
    assert plan["hours"]["value"] == pytest.approx(2 * project.status()["seconds"] / 3600)


def test_the_saving_is_what_needed_effort_saves(project, simulate):
    project.prepare(simulate(), count=20)
    project.run()
    plan = planned(project)
    thrifty = simulate()
    project.prepare(thrifty, count=20, effort="needed")
    project.run(out="needed")
    served = thrifty.stats()["pools"]
    for load in plan["loads"]:
        assert load["needed_prompt_tokens"] == served[load["model"]]["prompt_tokens"]
        assert load["needed_output_tokens"] == served[load["model"]]["output_tokens"]
    assert served["judge"]["prompt_tokens"] < plan["loads"][1]["prompt_tokens"]["value"]
    assert "It would save" in project.call("plan", "out").stdout


def test_gpus_go_to_the_model_that_holds_the_run_up(project, simulate):
    judge = {"slots": 4, "step_ms": 300_000}
    project.prepare(simulate(pools=pools(judge=judge), speedup=1e5), count=20)
    project.run()
    plan = planned(
        project,
        "--queries",
        10**6,
        "--gpus",
        32,
        "--replica-gpus",
        "judge=2,reward=0",
        "--gpu-price",
        2,
    )
    split = {share["model"]: share for share in plan["split"]}
    assert "reward" not in split
    assert split["judge"]["gpus"] == 2 * split["judge"]["replicas"]
    assert max(split, key=lambda model: split[model]["gpus"]) == "judge"
    gpus = sum(share["gpus"] for share in split.values())
    assert gpus in (31, 32)
    assert plan["gpu_cost"]["value"] == pytest.approx(2 * gpus * plan["split_hours"]["value"])
    assert plan["hours"]["value"] == pytest.approx(project.status()["seconds"] / 20 * 10**6 / 3600)


def test_says_what_the_pilot_cannot_show(project, simulator):
    project.prepare(simulator, count=40, filter={"max_total": 2})
    project.run("--limit", 10)
    text = project.call("plan", "out").stdout
    for doubt in ("simulated", "first rows", "size is estimated", "before max_total", "rough"):
        assert doubt in text

    project.run("--limit", 10, "--set", "steps.temperature=0.3")
    plan = planned(project, "--gpus", 8)
    assert (plan["hours"], plan["split"]) == (None, [])
    assert "did not measure the pace" in plan["notes"][-1]


def test_refuses_what_it_cannot_plan(project, simulator):
    project.prepare(simulator, count=3)
    project.run("--limit", 1)
    assert "at least 2" in project.call("plan", "out", status=2).stderr
    project.run()
    for words, complaint in [
        (["--price", "qwq=1/2"], "`qwq`, but the run's models are"),
        (["--price", "judge=1"], "must be a list like"),
        (["--price", "judge=-1/2"], "must be a list like"),
        (["--gpus", 5], "one replica of each model takes 6"),
        (["--gpus", 9, "--replica-gpus", "judge=0.5"], "must be a list like"),
        (["--gpu-price", 2], "need --gpus"),
        (["--queries", 2], "fewer than the pilot's 3"),
    ]:
        assert complaint in project.call("plan", "out", *words, status=2).stderr
