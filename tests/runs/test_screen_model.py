"""A model that checks each reference before any trace is bought."""

import json

from harness import pools

SCREENER = {"model": "screener"}


def verdict(match, **changes):
    said = {"self_contained": True, "on_topic": True, "safe": True, **changes}
    return {**SCREENER, "match": match, "content": json.dumps(said)}


def test_each_refusal_has_a_status_and_costs_no_trace(project, simulate):
    script = [
        verdict("REF-1 ", on_topic=False),
        verdict("REF-2 ", safe=False),
        verdict("第3位", self_contained=False, on_topic=False),
        {**SCREENER, "match": "REF-4 ", "content": "Looks fine."},
        verdict(""),
    ]
    simulator = simulate(pools=[*pools(), SCREENER], script=script)
    project.prepare(simulator, count=6, screen=SCREENER)

    assert "set aside as off_topic" in project.run(ranks=2).stdout

    statuses = ["ok", "off_topic", "unsafe_reference", "needs_context", "unscreened", "ok"]
    assert list(project.scores()["queries/status"]) == statuses
    assert simulator.answered()["reasoner"] == 2 * 4
    before = simulator.answered()
    project.run()
    assert simulator.answered() == before
    assert "screen: the first question is `ok`" in project.call("check", "recipe.yml").stdout

    project.run("--set", "screen.model=null")
    assert set(project.scores()["queries/status"]) == {"ok"}


def test_a_failed_call_is_no_verdict(project, simulate):
    fault = {**SCREENER, "match": "REF-1 ", "status": 500, "body": "oops", "times": 1}
    simulator = simulate(pools=[*pools(), SCREENER], script=[fault, verdict("")])
    project.prepare(simulator, count=3, screen=SCREENER)

    project.run("--set", "models.screener.retries=0", status=69)
    assert list(project.scores()["queries/status"]) == ["ok", "unscreened", "ok"]

    project.run()
    assert list(project.scores()["queries/trace_count"]) == [4, 4, 4]


def test_a_screener_that_cannot_be_read_stops_the_run(project, simulate):
    simulator = simulate(pools=[*pools(), SCREENER], script=[{**SCREENER, "content": "Fine."}])
    project.prepare(simulator, count=2000, screen=SCREENER)
    assert "`screen` replies" in project.run(status=2).stderr
