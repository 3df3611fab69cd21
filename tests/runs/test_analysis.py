"""The pandas module and its worked example, on whole runs."""

import importlib
import subprocess
import sys

import h5py
import matplotlib.image
import numpy as np
import pytest
from harness import EXPERTS, SOURCE, rows

ANALYSIS = SOURCE / "tools/analysis"


@pytest.fixture
def open_scores(monkeypatch):
    monkeypatch.syspath_prepend(ANALYSIS)
    return importlib.import_module("tracemill_scores").open_scores


def run_example(project):
    command = [sys.executable, "-B", ANALYSIS / "example.py", "out", "plots.png"]
    return subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=False)


def test_frames_hold_the_file(project, simulate, open_scores):
    unreadable = [
        {"model": model, "match": "patient 1?", "content": "?"} for model in ("judge", "expert-b")
    ]
    project.write_corpus([{**row, "ward": "儿科"} for row in [*rows(6), *rows(1)]])
    corpus = {"path": "corpus.jsonl", "carry": ["ward"]}
    project.write_recipe(simulate(script=unreadable), corpus=corpus, max_unusable=1)
    project.run()
    scores, raw = open_scores(project.folder / "out"), project.scores()
    queries, traces, steps = scores.queries(), scores.traces(), scores.steps()

    assert queries["status"].tolist() == ["ok"] * 6 + ["duplicate"]
    assert set(queries["carried_ward"]) == {"儿科"}
    for name in traces:
        np.testing.assert_equal(traces[name].tolist(), raw[f"traces/{name}"].tolist())
    assert traces["kept"].dtype == bool
    assert list(steps["verdict"].cat.categories) == ["correct", "neutral", "retracted", "wrong"]
    kept = traces[traces["kept"]].join(queries["id"], on="query")
    assert kept["id"].tolist() == [row["id"] for row in project.dataset()]

    precision = (steps["verdict"] != "wrong").groupby(steps["trace"]).mean()
    assert len(precision) == 20
    np.testing.assert_allclose(precision.reindex(traces.index), traces["precision"])
    ratings = scores.ratings()
    assert list(ratings) == EXPERTS
    assert ratings.isna().sum().tolist() == [0, 4, 0]
    np.testing.assert_allclose(ratings.mean(axis=1).astype(float), traces["quorum_mean"])

    assert scores.attributes()["simulated"] is True
    assert "generate:" in scores.attributes()["recipe"]
    assert scores.descriptions("traces").keys() == set(traces)
    assert list(scores.traces(["f1"])) == ["f1"]
    with pytest.raises(KeyError, match="has no F1; it has"):
        scores.traces(["F1"])


def test_a_run_without_judges_loads_and_another_format_does_not(project, simulator, open_scores):
    project.prepare(simulator, count=2, reward=None, quorum=None, steps=None)
    project.run()
    path = project.folder / "out/scores.h5"
    assert open_scores(path).steps().empty
    assert open_scores(path).ratings().shape == (8, 0)
    assert "has been judged" in run_example(project).stderr

    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(ValueError, match="has format 2"):
        open_scores(path)


def test_the_example_prints_and_plots(project, simulator):
    project.prepare(simulator, count=20)
    project.run()
    result = run_example(project)
    assert result.returncode == 0, result.stderr
    with_all_traces = result.stdout.split("\n\n")[0].splitlines()[-1].split()
    assert [float(word) for word in with_all_traces] == [4, len(project.dataset()) / 20]
    assert matplotlib.image.imread(project.folder / "plots.png").std() > 0.1


def test_h5dump_reads_every_column_with_no_plugin(project, simulator):
    project.prepare(simulator, count=2)
    project.run()
    dump = subprocess.run(
        ["h5dump", project.folder / "out/scores.h5"], capture_output=True, text=True, check=True
    )
    assert dump.stderr == ""
    assert '"expert-b' in dump.stdout
