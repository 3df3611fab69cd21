"""Each change of mind pays only for the requests that are new."""

import pytest
from harness import EXPERTS, SOURCE, rows


@pytest.fixture
def bought(project, simulator):
    """After a first run of 12 rows, runs again and gives the new replies by model."""
    project.prepare(simulator)
    project.run()

    def run(*words, **options):
        before = simulator.answered()
        project.run(*words, **options)
        assert simulator.stats()["answered_twice"] == 0
        after = simulator.answered()
        return {name: after[name] - before[name] for name in after if after[name] != before[name]}

    return run


def for_traces(count):
    return {"reasoner": count, "reward": count, "judge": 2 * count, **dict.fromkeys(EXPERTS, count)}


def test_a_second_run_and_a_new_threshold_cost_nothing(project, bought):
    dataset = project.dataset()
    assert bought(ranks=3) == {}
    assert project.dataset() == dataset
    assert project.status()["progress"]["resumed"] == 12
    assert bought("--set", "filter.min_reward=100") == {}
    assert project.dataset() == []


def test_a_shorter_and_then_a_longer_reordered_corpus(project, bought):
    kept = {row["id"]: row["messages"] for row in project.dataset()}
    project.write_corpus(rows(5))
    assert bought() == {}
    assert len(project.scores()["queries/id"]) == 5

    project.write_corpus(rows(15)[::-1])
    assert bought() == for_traces(12)
    assert kept.items() <= {row["id"]: row["messages"] for row in project.dataset()}.items()


def test_more_traces(project, bought):
    assert bought("--set", "generate.traces=6") == for_traces(24)
    assert project.status()["models"]["reasoner"]["reused"] == 48


def test_an_added_expert(bought):
    assert bought("--set", "quorum.experts=[judge, expert-a, expert-b, expert-c]") == {"judge": 48}


def test_a_new_prompt_for_the_verdicts(project, bought):
    text = (SOURCE / "configs/prompts/en/verdicts.txt").read_text()
    (project.folder / "strict.txt").write_text("Be strict.\n" + text)
    assert bought("--set", "prompts.verdicts=strict.txt") == {"judge": 48}


def test_a_corrected_reference(project, bought):
    corpus = rows(12)
    corpus[4]["answer"] = "See a doctor."
    project.write_corpus(corpus)
    assert bought() == {"judge": 4}


def test_a_new_temperature_reuses_nothing(bought):
    assert bought("--set", "generate.temperature=0.9") == for_traces(48)
    assert bought() == {}


def test_moved_servers(project, bought, simulate):
    elsewhere = simulate()
    project.write_recipe(elsewhere)
    project.run("--set", "generate.traces=5")
    assert elsewhere.answered() == for_traces(12)


@pytest.mark.parametrize("pilot", ["--limit", "--sample"])
def test_a_pilot_and_then_the_full_run(project, simulator, pilot):
    project.prepare(simulator, 30)
    project.run(pilot, 5)
    chosen = list(project.scores()["queries/source_row"])
    assert (chosen == [0, 1, 2, 3, 4]) == (pilot == "--limit")
    assert simulator.answered() == for_traces(20)
    project.run()
    assert simulator.answered() == for_traces(120)


def test_a_sample_ignores_the_order_and_grows_by_adding(project, simulator):
    project.prepare(simulator, 60)
    project.run("--sample", 5)
    small = set(project.scores()["queries/id"])
    project.write_corpus(rows(60)[::-1])
    project.run("--sample", 9)
    assert small < set(project.scores()["queries/id"])
    assert simulator.answered() == for_traces(36)


def test_until_kept_ends_at_the_same_row_on_any_rank_count(project, simulator):
    project.prepare(simulator, 5000)
    project.run("--until-kept", 20, out="alone")
    assert len(project.dataset("alone")) == 20
    assert simulator.answered()["reasoner"] <= 4 * (len(project.scores("alone")["queries/id"]) + 10)
    project.run("--until-kept", 20, ranks=4)
    project.assert_same_results("alone", "out")
    project.run("--until-kept", 30)
    assert project.dataset()[:20] == project.dataset("alone")
    assert len(project.dataset()) == 30
