"""The rows as Markdown tables and as a plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.speed.timing import Row

Tables = Mapping[str, Sequence[Row]]


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{float(f'{value:.3g}'):,g} {unit}"


def _times(ratio: float, at_most: bool) -> str:
    return f"{float(f'{1 / ratio if at_most else ratio:.3g}'):,g}×"


def _is_met(row: Row) -> bool:
    return row.target is None or row.ratio >= row.target


def _ratio(row: Row) -> str:
    at_most = row.is_bound or row.ratio < 1
    return _times(row.ratio, at_most) + (" as much" if at_most else " faster")


def _aim(row: Row) -> str:
    if row.target is None:
        return ""
    aim = ("≤ " if row.is_bound else "≥ ") + _times(row.target, row.is_bound)
    return aim if _is_met(row) else f"{aim}, **missed**"


def markdown(tables: Tables, aims: bool) -> str:
    lines = []
    for title, rows in tables.items():
        lines += [
            f"### {title}",
            "",
            "| work | beside | nwdindex | peer | ratio |" + " aim |" * aims,
            "|---|---|--:|--:|---|" + "---|" * aims,
        ]
        for row in rows:
            beside = row.beside + (f" ({row.note})" if row.note else "")
            amounts = (_amount(row.ours, row.unit), _amount(row.theirs, row.unit))
            cells = (row.work, beside, *amounts, _ratio(row), *[_aim(row)] * aims)
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


def plot(tables: Tables, path: Path) -> None:
    """The rows that race a peer."""
    rivals = ("tantivy", "WikiExtractor", "pyroaring", "scipy", "BLAS", "gensim")
    rivals += ("quanteda", "pyahocorasick", "lxml.iterparse", "pandas", "tokengrams", "CQP")
    panels = {
        title: raced
        for title, rows in tables.items()
        if (raced := [row for row in rows if row.unit == "s" and row.beside.startswith(rivals)])
    }
    if not panels:
        return
    heights = [len(rows) + 1 for rows in panels.values()]
    figure = Figure(figsize=(9, 1 + 0.27 * sum(heights)), layout="constrained")
    grid = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)
    for axes, (title, rows) in zip(grid[:, 0], panels.items(), strict=True):
        places = range(len(rows))
        colours = ["#3274a1" if row.ratio >= 1 else "#e1812c" for row in rows]
        axes.barh(places, [row.ratio - 1 for row in rows], 0.7, left=1, color=colours)
        for place, row in enumerate(rows):
            axes.text(1.1 * max(row.ratio, 1), place, _times(row.ratio, False), va="center")
        labels = [f"{row.work.partition(' (')[0].replace('`', '')} / {row.beside}" for row in rows]
        axes.set_yticks(places, labels)
        axes.set(xscale="log", ylim=(len(rows) - 0.4, -0.6), xmargin=0.15)
        axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
        axes.xaxis.set_major_formatter("{x:g}×")
        axes.spines[["top", "right"]].set_visible(False)
    grid[-1, 0].set_xlabel("times faster than the peer")
    figure.savefig(path, dpi=110)
