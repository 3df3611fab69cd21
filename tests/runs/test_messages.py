"""What goes wrong is said once, with its cause, its place and the right exit status."""

import pytest
from harness import pools, rows


def complaint(result):
    said = [line for line in result.stderr.splitlines() if line.startswith("tracemill: ")]
    assert len(said) == 1, result.stderr
    return said[0]


@pytest.fixture(params=[None, 3], ids=["alone", "mpirun"])
def ranks(request):
    return request.param


def test_a_missing_corpus(project, simulator, ranks):
    project.write_recipe(simulator)
    assert "corpus.jsonl" in complaint(project.run(status=2, ranks=ranks))
    assert not (project.folder / "out").exists()


def test_a_broken_row_changes_only_how_the_last_attempt_ended(project, simulator, ranks):
    project.prepare(simulator, 3)
    project.run()
    plan = project.call("plan", "out", "--queries", 100).stdout
    with (project.folder / "corpus.jsonl").open("a") as corpus:
        corpus.write('{"question": "Why?" "answer": "So."}\n')
    assert "corpus.jsonl:4" in complaint(project.run(status=2, ranks=ranks))
    status = project.status()
    assert (status["reason"], status["exit_status"], status["new_replies"]) == ("bad_input", 2, 0)
    assert "corpus.jsonl:4" in status["message"]
    assert project.call("plan", "out", "--queries", 100).stdout == plan


def test_a_store_that_does_not_open_is_in_the_status(project, simulator):
    project.prepare(simulator, 3)
    project.run()
    (project.folder / "out/store/db/CURRENT").unlink()
    assert "damaged" in complaint(project.run(status=1))
    assert project.status()["reason"] == "failure"


def test_a_broken_row_far_into_the_corpus(project, simulator):
    project.prepare(simulator, 9000)
    with (project.folder / "corpus.jsonl").open("a") as corpus:
        corpus.write("{]\n")
    assert "corpus.jsonl:9001" in complaint(project.run(status=2, ranks=2))
    assert "corpus.jsonl:9001" in complaint(project.call("check", "recipe.yml", status=2))


def test_a_slip_hides_no_finished_work(project, simulator, simulate):
    project.prepare(simulator)
    project.run()
    dataset = project.dataset()
    project.run("--set", "models.judge.model=jugde", "--sample", 3, status=2)
    project.write_recipe(simulate(script=[{"model": "judge", "status": 402, "body": "No credit"}]))
    project.run("--set", "steps.temperature=0.5", status=2)
    assert project.status()["reason"] == "bad_input"
    assert "12 too_short" in complaint(project.run("--set=screen.min_question_chars=99", status=2))
    project.call("reduce", "out")
    assert project.dataset() == dataset != []


def test_a_run_replaces_no_file_of_the_users(project, simulator):
    project.prepare(simulator)
    assert "recipe.yml" in complaint(project.run(out=".", status=2))
    project.run()
    own_output = ["--set", "corpus.path=out/dataset.jsonl"]
    assert "its own corpus" in complaint(project.run(*own_output, status=2))

    project.run(out="run")
    assert "another run" in complaint(project.call("calibrate", "run", "--out", ".", status=2))
    onto_another_run = ["export", "out", "--format", "r1", "--to", "run/dataset.jsonl"]
    assert "no earlier export" in complaint(project.call(*onto_another_run, status=2))


def test_a_misspelt_key(project, simulator, ranks):
    project.prepare(simulator, generate={"model": "reasoner", "trace": 3})
    said = complaint(project.run(status=2, ranks=ranks))
    lines = (project.folder / "recipe.yml").read_text().splitlines()
    line = 1 + lines.index('  "trace": 3')
    assert f"recipe.yml:{line}" in said
    assert "traces" in said


def test_a_model_that_the_server_lacks(project, simulator, ranks):
    project.prepare(simulator)
    said = complaint(project.run("--set", "models.judge.model=nobody", status=2, ranks=ranks))
    assert "nobody" in said
    assert simulator.urls["judge"][0] in said
    assert not (project.folder / "out").exists()


def test_an_absent_server(project, simulate, ranks):
    with simulate() as gone:
        url = gone.urls["judge"][0]
    project.prepare(simulate())
    absent = [f"--set=models.judge.endpoints=[{url}]"]
    assert url in complaint(project.call("check", "recipe.yml", *absent, status=69))

    result = project.run(*absent, "--set=models.judge.wait_s=1", status=69, ranks=ranks)
    assert result.stderr.count(f"waiting up to 1 s for model `judge` at {url}") == 1
    assert url in complaint(result)
    assert project.status()["reason"] == "unreachable"


def test_mostly_unusable_replies_stop_the_run_and_one_is_shown(project, simulate):
    simulator = simulate(script=[{"model": "judge", "content": "I would rather not."}])
    project.prepare(simulator, 3000)
    said = complaint(project.run(status=2))
    assert "`steps`" in said
    assert "I would rather not." in said
    assert simulator.answered()["reasoner"] < 6000


def test_spent_credit(project, simulate):
    error = {"error": {"message": "Insufficient Balance"}}
    project.prepare(simulate(script=[{"model": "expert-b", "status": 402, "body": error}]))
    assert "out of credit" in complaint(project.run(status=2))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["rnu"], "`run`"),
        (["run", "recipe.yml"], "--out is missing"),
        (["run", "--out", "out"], "RECIPE is missing"),
        (["run", "recipe.yml", "--out", "out", "--limt", "3"], "--limit"),
        (["run", "recipe.yml", "--out", "out", "--limit", "3x"], "whole number"),
        (["run", "recipe.yml", "--out", "out", "--max-time", "90"], "90s"),
        (["run", "nothing.yml", "--out", "out"], "nothing.yml"),
        (["status", "nowhere"], "nowhere"),
    ],
)
def test_bad_usage(project, words, expected):
    assert expected in complaint(project.call(*words, status=2))


def test_help_and_version_are_printed_once(project):
    assert project.call("--version", ranks=2).stdout.count("tracemill 0.") == 1
    assert project.call("run", "--help", ranks=2).stdout.count("--until-kept") == 1


def test_separate_one_rank_jobs_are_explained(project, simulator):
    project.prepare(simulator)
    plain_srun = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "4 separate one-rank jobs" in complaint(project.run(status=2, env=plain_srun))
    assert project.run(env={**plain_srun, "SLURM_PROCID": "3"}).stderr == ""
    assert simulator.stats()["answered"] == 0


def test_check_tries_every_model(project, simulator):
    project.write_corpus([*rows(3), *rows(1)])
    project.write_recipe(simulator)
    assert "4 rows, 3 ok, 1 duplicate" in project.call("check", "recipe.yml", "--offline").stdout
    assert simulator.stats()["answered"] == 0
    project.call("check", "recipe.yml")
    assert all(simulator.answered().values())


def test_check_notices_squashed_rewards(project, simulate):
    project.prepare(simulate(pools=pools(reward={"squash": True})))
    assert "squash" in complaint(project.call("check", "recipe.yml", status=2))
