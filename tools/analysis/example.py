#!/usr/bin/env python3
"""A worked analysis of a run that has the steps stage: prints three tables and draws four plots."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from tracemill_scores import Scores, open_scores


def yield_by_samples(traces: pd.DataFrame) -> pd.Series:
    """The share of queries that would have a passing trace, had each got only its first n."""
    passing = traces[traces["kept"] | (traces["dropped_by"] == "keep")]
    first_pass = passing.groupby("query")["sample"].min()
    queries = traces["query"].nunique()
    samples = range(1, int(traces["sample"].max()) + 2)
    shares = {n: (first_pass < n).sum() / queries for n in samples}
    return pd.Series(shares, name="queries with a passing trace").rename_axis("traces a query")


def scores_by_length(traces: pd.DataFrame) -> pd.DataFrame:
    """Mean scores in each quarter of the traces by length. Judges often favour short or long."""
    written = traces[traces["status"] == "ok"]
    quarter = pd.qcut(written["characters"], 4, precision=0, duplicates="drop")
    return written.groupby(quarter, observed=True)[["f1", "reward", "quorum_mean"]].mean()


def errors_by_position(scores: Scores) -> pd.Series:
    """The share of steps that are wrong, in each fifth of the reasoning."""
    steps = scores.steps(["verdict"])
    by_trace = steps.groupby("trace")["verdict"]
    fifth = (5 * by_trace.cumcount() // by_trace.transform("size") + 1).rename("fifth")
    return (steps["verdict"] == "wrong").groupby(fifth).mean().rename("wrong steps")


def draw(traces: pd.DataFrame, gain: pd.Series, errors: pd.Series) -> Figure:
    figure = Figure(figsize=(10, 7), layout="constrained")
    fates, f1, samples, position = (figure.add_subplot(2, 2, n) for n in range(1, 5))

    counts = traces["dropped_by"].cat.rename_categories({"none": "(kept)"}).value_counts()
    counts = counts[counts > 0].sort_values()
    fates.barh(list(counts.index), counts)
    fates.set(title="Why traces are dropped", xlabel="traces")

    for label, values in {"all": traces["f1"], "kept": traces["f1"][traces["kept"]]}.items():
        f1.hist(values.dropna(), bins=list(np.arange(21) / 20), label=label)
    f1.set(title="F1", ylabel="traces")
    f1.legend()

    samples.plot(gain.index, gain, marker="o")
    samples.set(title="What more traces buy", xlabel=gain.index.name, ylabel=gain.name)
    samples.set(ylim=(0, 1.02), xticks=gain.index)

    position.bar(errors.index, errors)
    position.set(title="Where errors are", xlabel="fifth of the reasoning", ylabel="share wrong")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run directory, or its scores.h5")
    parser.add_argument("plots", type=Path, help="the image to write, such as plots.png")
    arguments = parser.parse_args()
    try:
        scores = open_scores(arguments.run)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    traces = scores.traces()
    if traces["f1"].isna().all():
        parser.error(f"no trace in {scores.path} has been judged step by step")

    gain, errors = yield_by_samples(traces), errors_by_position(scores)
    for table in (gain.to_frame(), scores_by_length(traces), errors.to_frame()):
        print(table.round(3).to_string(), end="\n\n")
    draw(traces, gain, errors).savefig(arguments.plots)


if __name__ == "__main__":
    main()
