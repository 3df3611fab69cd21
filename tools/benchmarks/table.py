"""Markdown tables, printed a row at a time because rows take long."""

import textwrap


class Table:
    def __init__(self, title: str, method: str, *columns: str) -> None:
        self.widths = [max(len(columns[0]), 28), *(max(len(name), 6) for name in columns[1:])]
        print(f"\n## {title}\n\n{textwrap.fill(' '.join(method.split()), 100)}\n")
        self.row(*columns)
        self.row(*("-" * width for width in self.widths))

    def row(self, name: str, *cells: str | float) -> None:
        padded = [name.ljust(self.widths[0])]
        padded += [shown(cell).rjust(n) for cell, n in zip(cells, self.widths[1:], strict=True)]
        print(f"| {' | '.join(padded)} |", flush=True)


def shown(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int) or abs(cell) >= 100:
        return f"{cell:,.0f}"
    return f"{cell:.1f}" if abs(cell) >= 10 else f"{cell:.2f}"
