"""A measured ratio beside its target, and a set of them as a table and as a chart."""

from dataclasses import dataclass


@dataclass
class Figure:
    work: str
    baseline: str
    ours: float
    theirs: float
    at_most: float | None = None  # ours ÷ theirs
    faster: float | None = None  # theirs ÷ ours, at least
    unit: str = "s"

    @property
    def margin(self):
        """1 is exactly on target, and more is better."""
        ratio = self.ours / self.theirs
        return self.at_most / ratio if self.at_most else 1 / ratio / self.faster

    def row(self):
        ratio = self.ours / self.theirs if self.at_most else self.theirs / self.ours
        target = f"at most {self.at_most:g}×" if self.at_most else f"at least {self.faster:,g}×"
        result = f"{_rounded(ratio)}×" + ("" if self.at_most else " as fast")
        measured = [f"{_rounded(value)} {self.unit}" for value in (self.ours, self.theirs)]
        cells = [
            self.work,
            self.baseline,
            *measured,
            result,
            target + ("" if self.margin >= 1 else ": **missed**"),
        ]
        return f"| {' | '.join(cells)} |"


def _rounded(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report(figures):
    """Prints each figure as it is measured, and returns them all."""
    print("| work | baseline | tictac | baseline | ratio | target |\n|---|---|--:|--:|--:|---|", flush=True)
    reported = []
    for figure in figures:
        print(figure.row(), flush=True)
        reported.append(figure)
    return reported


def draw_chart(figures, path):
    from matplotlib import pyplot, ticker

    chart, axes = pyplot.subplots(figsize=(11, 0.32 * len(figures) + 1), layout="constrained")
    labels = [f"{figure.work}  vs  {figure.baseline}".replace("`", "") for figure in figures]
    margins = [figure.margin for figure in figures]
    colours = ["#2a7f78" if margin >= 1 else "#c0492f" for margin in margins]
    bars = axes.barh(
        range(len(figures)), [margin - 1 for margin in margins], left=1, color=colours, height=0.6
    )
    axes.bar_label(bars, [f"{margin:.2f}" for margin in margins], padding=3, fontsize=8)
    axes.set_yticks(range(len(figures)), labels, fontsize=8)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(*margins, 1) / 1.3, max(margins) * 1.5)
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}×"))
    axes.set_xlabel("how many times better than the target")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.spines[["top", "right", "left"]].set_visible(False)
    chart.savefig(path, dpi=100)
