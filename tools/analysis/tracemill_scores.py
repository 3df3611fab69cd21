"""Loads a run's scores.h5 into pandas. It needs only h5py and pandas, so copy it anywhere."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Scores:
    """A frame's index is its row in the file, which is what `query` and `parent` refer to."""

    path: Path

    def __post_init__(self) -> None:
        version = self.attributes().get("format_version")
        if version is None:
            raise ValueError(f"{self.path} is not a score file of tracemill")
        if version != FORMAT_VERSION:
            raise ValueError(f"{self.path} has format {version}; this reads {FORMAT_VERSION}")

    def attributes(self) -> dict[str, object]:
        """The resolved recipe, the program's version, whether the run is simulated, and so on."""
        with h5py.File(self.path) as file:
            return {name: _plain(value) for name, value in file.attrs.items()}

    def descriptions(self, group: str) -> dict[str, str]:
        with h5py.File(self.path) as file:
            return {name: str(_plain(c.attrs["description"])) for name, c in file[group].items()}

    def queries(self, columns: Collection[str] | None = None) -> pd.DataFrame:
        return self._frame("queries", "query", columns)

    def traces(self, columns: Collection[str] | None = None) -> pd.DataFrame:
        return self._frame("traces", "trace", columns)

    def steps(self, columns: Collection[str] | None = None) -> pd.DataFrame:
        """With one more column, `trace`: the row of the trace that the step is part of."""
        steps = self._frame("steps", "step", columns)
        counts = self.traces(["step_count"])["step_count"]
        steps.insert(0, "trace", np.repeat(counts.index.to_numpy(), counts.to_numpy()))
        return steps

    def ratings(self) -> pd.DataFrame:
        """A row for each trace and a column for each expert. No rating is <NA>, never 0."""
        with h5py.File(self.path) as file:
            ratings = pd.DataFrame(
                file["quorum/ratings"][...], columns=_values(file["quorum/experts"])
            )
        return ratings.astype("Int8").mask(ratings == 0).rename_axis("trace")

    def _frame(self, group: str, index: str, columns: Collection[str] | None) -> pd.DataFrame:
        with h5py.File(self.path) as file:
            table = file[group]
            names = table if columns is None else columns
            if unknown := [name for name in names if name not in table]:
                raise KeyError(f"/{group} has no {', '.join(unknown)}; it has {', '.join(table)}")
            rows = pd.RangeIndex(len(next(iter(table.values()))), name=index)
            return pd.DataFrame({name: _values(table[name]) for name in names}, index=rows)


def open_scores(path: str | Path) -> Scores:
    """Takes a run directory or the file itself. Columns are read when they are asked for."""
    path = Path(path)
    return Scores(path / "scores.h5" if path.is_dir() else path)


def _values(column: h5py.Dataset) -> pd.Index:
    if numbers := h5py.check_enum_dtype(column.dtype):
        names = sorted(numbers, key=numbers.get)
        return pd.CategoricalIndex(pd.Categorical.from_codes(column[...], pd.Index(names)))
    is_text = h5py.check_string_dtype(column.dtype)
    values: pd.Index = pd.Index((column.asstr("utf-8", "replace") if is_text else column)[...])
    return values


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return value.decode()
    return value.item() if isinstance(value, np.generic) else value
