"""A measurement beside its baseline, and a set of them as a table."""

from dataclasses import dataclass


@dataclass
class Figure:
    work: str
    baseline: str
    ours: float
    theirs: float | None = None  # the baseline was left out
    unit: str = "s"

    @property
    def ratio(self):
        return self.ours / self.theirs

    def row(self):
        if self.theirs is None:
            return f"| {self.work} | | {_rounded(self.ours)} {self.unit} | | |"
        measured = [f"{_rounded(value)} {self.unit}" for value in (self.ours, self.theirs)]
        return f"| {' | '.join([self.work, self.baseline, *measured, f'{self.ratio:.2g}×'])} |"


def _rounded(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report(figures):
    """Print each figure as it is measured."""
    print("| work | baseline | tictac | baseline | ratio |\n|---|---|--:|--:|--:|", flush=True)
    for figure in figures:
        print(figure.row(), flush=True)
