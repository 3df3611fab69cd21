"""Evolution on whole runs: the same questions whatever happens, and their lineage."""

import json
import signal

import numpy as np
import pytest
from harness import SOURCE, read_lines, rows, wait_until

TWO_ROUNDS = {"model": "judge", "rounds": 2}
NO_TRACES = dict.fromkeys(["generate", "reward", "quorum", "steps"])
TEAM = (SOURCE / "configs/team.yml").read_text(encoding="utf-8")
GOUT = "Which of two common diuretics is likelier to bring on an attack of gout, and why?"


def says(match, **document):
    return {"model": "judge", "match": match, "content": json.dumps(document)}


def writes(row, question):
    return says(f"What helps patient {row}?\n</question>\n\nHow to change it", question=question)


def reviews(question, decision, reasons=""):
    match = f"The draft:\n<question>\n{question}"
    return says(match, reasons=reasons, decision=decision)


VERIFIED = says("You verify a proposed", reasons="", answers_question=True, supported=True)
SCRIPT = [
    says("sent your question back: Name a drug.", question="Does aspirin thin blood?"),
    writes(1, "Is it bad?"),
    reviews("Is it bad?", "revise", "Name a drug."),
    reviews("Does aspirin", "accept"),
    writes(2, "Who will win the cup?"),
    reviews("Who will win", "reject"),
    writes(4, GOUT),
    writes(5, GOUT.replace("two common", "the usual")),
    writes(7, GOUT),
    reviews("Which of", "accept"),
    VERIFIED,
]


def evolved(project, out="out"):
    return read_lines(project.folder / out / "evolved.jsonl")


def children(project):
    """The status of each corpus row's first child."""
    scores = project.scores()
    first = scores["queries/round"] == 1
    return dict(zip(scores["queries/parent"][first], scores["queries/status"][first], strict=True))


def assert_same(project, one, other):
    project.assert_same_results(one, other)
    assert evolved(project, one) == evolved(project, other)


def test_verdicts_lineage_and_funnel(project, simulate):
    project.prepare(simulate(script=SCRIPT), 20, evolve=TWO_ROUNDS)
    printed = project.run().stdout

    status = children(project)
    assert [status[n] for n in (1, 2, 4, 5, 7)] == ["ok", "rejected", "ok", "similar", "duplicate"]
    assert "dropped as rejected" in printed
    scores = project.scores()
    parent, rounds = scores["queries/parent"], scores["queries/round"]
    assert set(rounds) == {0, 1, 2}
    assert (parent[:20] == -1).all()
    np.testing.assert_equal(rounds[parent[20:]], rounds[20:] - 1)
    source = scores["queries/source_row"]
    np.testing.assert_equal(source[parent[20:]], source[20:])
    np.testing.assert_equal(scores["queries/trace_count"], 4 * (scores["queries/status"] == "ok"))

    revised = next(row for row in evolved(project) if row["lineage"]["parent_id"] == "q1")
    assert revised["question"] == "Does aspirin thin blood?"
    kinds = {(r["lineage"]["round"], r["lineage"]["model_written"]) for r in project.dataset()}
    assert kinds == {(0, False), (1, True), (2, True)}


@pytest.mark.parametrize("originals", [True, False])
def test_ranks_and_kills_change_nothing(project, simulate, originals):
    evolve = {**TWO_ROUNDS, "trace_originals": originals}
    project.prepare(simulate(script=SCRIPT), 40, evolve=evolve)
    project.run(out="one")
    project.run(out="four", ranks=4)
    assert_same(project, "one", "four")

    simulator = simulate(script=SCRIPT, speedup=100)
    project.write_recipe(simulator, evolve=evolve)
    for replies in (150, 500, 900):
        job = project.start_run()
        wait_until(lambda replies=replies: simulator.stats()["answered"] >= replies)
        job.send_signal(signal.SIGKILL)
        project.finish(job, None)
    project.run(ranks=2)
    assert_same(project, "one", "out")


def test_a_pilot_and_a_longer_corpus_buy_nothing_twice(project, simulator):
    project.prepare(simulator, 30, evolve=TWO_ROUNDS)
    project.run("--sample", 5)
    project.run("--limit", 8)
    project.run()
    before = evolved(project)
    project.run()
    assert project.status()["progress"]["resumed"] == project.status()["progress"]["queries"]
    project.write_corpus(rows(10, 30) + rows(30))
    project.run()
    assert simulator.stats()["answered_twice"] == 0
    assert all(row in evolved(project) for row in before)


def test_a_failed_call_drops_no_question_for_good(project, simulate):
    project.prepare(simulate(), evolve=TWO_ROUNDS)
    project.run(out="clean")
    failing = {"match": "You verify a proposed", "status": 500, "body": "down", "times": 2}
    project.write_recipe(simulate(script=[failing]), evolve=TWO_ROUNDS)
    project.run("--set", "models.judge.retries=0", status=69)
    assert (project.scores()["queries/status"] == "call_failed").sum() == 2
    project.run()
    assert_same(project, "clean", "out")


def test_until_kept_ends_with_a_whole_family(project, simulator):
    project.prepare(simulator, 400, evolve={**TWO_ROUNDS, "trace_originals": False})
    project.run("--until-kept", 10)
    project.run("--until-kept", 10, out="three", ranks=3)
    assert_same(project, "out", "three")
    assert len(project.dataset()) in (10, 11)
    corpus_rows = (project.scores()["queries/round"] == 0).sum()
    assert project.status()["progress"]["families"] < 100
    project.run("--limit", corpus_rows, out="limited")
    assert_same(project, "out", "limited")


def test_a_full_run_after_until_kept_has_every_row(project, simulator):
    project.prepare(simulator, 60, evolve={"model": "judge"})
    project.run(out="clean")
    project.run("--until-kept", 25)
    project.run()
    assert_same(project, "clean", "out")


def test_a_shorter_corpus_or_a_run_without_evolution_changes_no_prompt(project, simulator):
    project.prepare(simulator, 40, evolve={"model": "judge"})
    project.run()
    project.write_corpus(rows(37))
    project.run()
    assert project.status()["new_replies"] == 0
    project.run("--set", "evolve=null")
    assert not (project.folder / "out/evolved.jsonl").exists()
    project.write_corpus(rows(90))
    project.run("--limit", 37)
    assert project.status()["new_replies"] == 0


def test_a_run_that_evolves_can_be_calibrated(project, simulator):
    project.prepare(simulator, evolve={"model": "judge"})
    project.run()
    assert "caught" in project.call("calibrate", "out", "--out", "calibration").stdout.lower()


def test_needed_effort_keeps_the_same_traces(project, simulator):
    project.prepare(simulator, evolve=TWO_ROUNDS)
    project.run(out="full")
    project.run("--set", "effort=needed")
    assert project.dataset() == project.dataset("full") != []


def test_a_benchmark_question_takes_its_descendants_with_it(project, simulate):
    (project.folder / "exam.jsonl").write_text(json.dumps({"question": GOUT}))
    screen = {"benchmarks": "exam.jsonl"}
    project.prepare(simulate(script=SCRIPT), 5, evolve=TWO_ROUNDS, screen=screen)
    project.run()
    scores = project.scores()
    family = scores["queries/status"][scores["queries/source_row"] == 4]
    assert list(family) == ["ok", "contaminated", "contaminated"]


def test_evolve_alone_writes_a_corpus(project, simulator):
    project.prepare(simulator, evolve=TWO_ROUNDS, **NO_TRACES)
    assert "all 5 roles" in project.call("check", "recipe.yml").stdout
    project.run(ranks=2)
    made = evolved(project)
    assert len(made) == project.status()["progress"]["kept"] > 5
    assert simulator.answered()["reasoner"] == 0
    export = ["export", "out", "--format", "messages", "--to", "x.jsonl"]
    assert "evolved.jsonl" in project.call(*export, status=2).stderr
    plan = project.call("plan", "out").stdout
    assert "questions evolved" in plan
    assert "trace" not in plan
    assert "effort" not in plan

    again = ["--set", "corpus.path=out/evolved.jsonl"]
    assert "would replace" in project.run(*again, status=2).stderr
    project.write_recipe(simulator)
    project.run(*again, out="next")
    assert list(project.scores("next")["queries/id"]) == [row["id"].encode() for row in made]
    assert (project.scores("next")["queries/status"] == "ok").all()


def test_a_family_stays_on_one_side_of_the_split(project, simulator):
    project.prepare(simulator, 30, evolve=TWO_ROUNDS)
    project.run()
    project.call("export", "out", "--format", "messages", "--to", "x.jsonl", "--validation", 0.5)
    train, validation = (
        {row["lineage"]["source_id"] for row in read_lines(project.folder / f"x.{side}.jsonl")}
        for side in ("train", "validation")
    )
    assert train and validation and not train & validation
    assert "evolved" in (project.folder / "x.card.md").read_text()


def test_a_team_with_another_role(project, simulate):
    pharmacist = """
  - name: pharmacist
    model: expert-a
    reads: [solution]
    writes: caution
    schema: {type: object, properties: {harmless: {type: boolean}}}
    prompt: "Is this harmless? {{ solution.reference }}"
    review: {accept: {harmless: true}}

result:"""
    (project.folder / "mine.yml").write_text(
        TEAM.replace("\nresult:", pharmacist), encoding="utf-8"
    )
    simulator = simulate()
    project.prepare(simulator, 30, evolve={"model": "judge"}, **NO_TRACES)
    project.run()
    before = evolved(project)
    project.run("--set", "evolve.team=mine.yml", ranks=2)
    assert simulator.answered()["expert-a"] == project.status()["new_replies"] == len(before)
    vetoes = (project.scores()["queries/stopped_by"] == b"pharmacist").sum()
    assert 0 < vetoes == len(before) - len(evolved(project))
    (project.folder / "mine.yml").unlink()
    project.call("reduce", "out")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("[analysis, draft]", "[analysis, draft, plan]", "draft, plan]", "which no role before"),
        ("      max_revisions: 2\n", "", "back_to:", "a loop with no bound"),
    ],
)
def test_check_names_the_line_of_a_broken_team(project, simulator, old, new, line, words):
    team = TEAM.replace(old, new)
    (project.folder / "mine.yml").write_text(team, encoding="utf-8")
    project.prepare(simulator, evolve={"model": "judge", "team": "mine.yml"})
    said = project.call("check", "recipe.yml", status=2).stderr
    number = team[: team.index(line)].count("\n") + 1
    assert f"mine.yml:{number}:" in said
    assert words in said


def test_a_model_that_writes_no_documents_stops_the_run(project, simulate):
    simulator = simulate(script=[{"model": "judge", "content": "Sure!"}])
    project.prepare(simulator, 2000, evolve={"model": "judge"}, **NO_TRACES)
    assert "role `analyst`" in project.call("check", "recipe.yml", status=2).stderr
    assert "`evolve` replies" in project.run(status=2).stderr


def test_plan_counts_the_questions_that_the_corpus_will_give(project, simulator):
    project.prepare(simulator, 20, evolve=TWO_ROUNDS)
    project.run()
    plan = json.loads(project.call("plan", "out", "--queries", 200, "--json").stdout)
    assert plan["queries"] == 10 * project.status()["progress"]["queries"]
    calls = {load["model"]: load["calls"]["value"] for load in plan["loads"]}
    assert calls == pytest.approx({name: 10 * n for name, n in simulator.answered().items()})
