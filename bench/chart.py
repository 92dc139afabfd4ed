"""The speed-ups as a bar chart that reads on light and dark pages."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

INK = "#767676"


def draw(speed_ups: dict[str, float], path: Path) -> None:
    colors = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    matplotlib.rcParams.update(dict.fromkeys(colors, INK) | {"svg.fonttype": "none", "svg.hashsalt": "fixed"})
    figure = Figure(figsize=(8, 0.32 * len(speed_ups) + 0.8), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(speed_ups), list(speed_ups.values()), color="#0072b2")
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("the whole query, times as fast as the fastest peer's fit in memory")
    figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
