"""The lab's plots, as functions of plain data.

Each draws on `ax`, or on a new figure that pyplot does not know of, and returns the axes: save it
with `ax.figure.savefig(path)`. Series differ by pattern, marker or position as well as by colour
(the palette is Okabe and Ito's), and labels are never read as mathtext.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from opselect.support.text import printable

_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
_HATCHES = ("", "///", "...", "\\\\\\", "xx", "||", "--")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^DvPX*<>h"
_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_WIDTH = 5.0  # inches: the text is still legible when the figure is 340 pixels wide


def shares(
    series: Mapping[str, ArrayLike],
    x: ArrayLike | None = None,
    *,
    xlabel: str = "step",
    ax: Axes | None = None,
) -> Axes:
    """Stack each operator's share of the choices over time.

    Args:
        series: For each operator, its uses or its share in each period. Past seven operators,
            the six most used are shown and the others pooled.
        x: The time of each period.
        xlabel: The unit of time.
        ax: Where to draw.
    """
    names = list(series)
    uses = np.nan_to_num(np.array(list(series.values()), dtype=float))
    if len(names) > len(_COLOURS):
        most = np.sort(np.argsort(-uses.sum(axis=1), kind="stable")[: len(_COLOURS) - 1])
        names = [*(names[index] for index in most), f"{len(names) - len(most)} others"]
        uses = np.vstack([uses[most], np.delete(uses, most, axis=0).sum(axis=0)])
    times = np.arange(uses.shape[1]) if x is None else np.asarray(x)
    if len(times) == 1:  # one period would have no width
        times, uses = times + np.array([-0.5, 0.5]), uses.repeat(2, axis=1)
    totals = uses.sum(axis=0)
    ax = _axes(ax, 3.0, xlabel, "share of choices")
    bands = ax.stackplot(times, uses / np.where(totals > 0, totals, 1), colors=_COLOURS)
    for band, hatch in zip(bands, _HATCHES, strict=False):
        band.set(hatch=hatch, edgecolor="white", linewidth=0.6)
    ax.set(ylim=(0, 1), xmargin=0)
    _legend(ax, bands, names)
    return ax


def distributions(
    scores: Mapping[str, ArrayLike], *, xlabel: str = "score", ax: Axes | None = None
) -> Axes:
    """Draw a row for each label: its runs as dots, their quartiles as a box, the mean as a diamond.

    Args:
        scores: For each label, one score a run. At most 200 dots are drawn, at even quantiles.
        xlabel: What a score is.
        ax: Where to draw.
    """
    ax = _rows(ax, list(scores), xlabel)
    for row, given in enumerate(scores.values()):
        values = np.sort(np.asarray(given, dtype=float))
        dots = values[np.linspace(0, len(values) - 1, min(len(values), 200)).round().astype(int)]
        spread = np.arange(len(dots)) * 0.618 % 1 - 0.5  # even, with no random numbers
        ax.plot(dots, row + 0.5 * spread, ".", color=_COLOURS[0], alpha=0.45, markersize=4)
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
        ax.barh(row, high - low, 0.6, low, fill=False, zorder=3)
        ax.vlines(median, row - 0.3, row + 0.3, color="black", linewidth=2, zorder=3)
        ax.plot(values.mean(), row, "D", color=_COLOURS[1], markeredgecolor="black", zorder=4)
    ax.use_sticky_edges = False
    return ax


def effects(
    intervals: Mapping[str, Sequence[float]],
    *,
    xlabel: str = "difference",
    reference: float = 0.0,
    ax: Axes | None = None,
) -> Axes:
    """Draw estimates with their intervals. The dot is filled if the interval misses `reference`.

    Args:
        intervals: For each label, `(estimate, low, high)`.
        xlabel: What is estimated.
        reference: The value that means no effect.
        ax: Where to draw.
    """
    ax = _rows(ax, list(intervals), xlabel)
    ax.axvline(reference, color="black", linewidth=0.8, linestyle="--")
    for row, (estimate, low, high) in enumerate(intervals.values()):
        face = _COLOURS[0] if low > reference or high < reference else "white"
        ax.plot([low, high], [row, row], "|-", color=_COLOURS[0])
        ax.plot(estimate, row, "o", color=_COLOURS[0], markerfacecolor=face)
    return ax


def bars(
    series: Mapping[str, ArrayLike], labels: Sequence[str], *, xlabel: str, ax: Axes | None = None
) -> Axes:
    """A row for each of the `labels`, with a bar for each series."""
    ax, height = _rows(ax, list(labels), xlabel), 0.8 / len(series)
    handles = []
    for place, values in enumerate(series.values()):
        rows = np.arange(len(labels)) + (place + 0.5) * height - 0.4
        style: dict[str, Any] = {"color": _COLOURS[place], "hatch": _HATCHES[place]}
        handles.append(ax.barh(rows, values, height, edgecolor="white", **style)[0])
    _legend(ax, handles, list(series))
    return ax


def surface(
    x: Sequence[Any],
    y: Sequence[Any],
    values: ArrayLike,
    *,
    xlabel: str = "",
    ylabel: str = "",
    label: str = "score",
    goal: str = "max",
    limits: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a score over two parameters as a heat map: lighter is better, and a star is the best.

    Args:
        x: The levels of one parameter, numbers or names.
        y: The levels of the other.
        values: `values[j][i]` is the score at `x[i]` and `y[j]`; NaN leaves a gap.
        xlabel: The name of the first parameter.
        ylabel: The name of the second.
        label: What a score is.
        goal: Whether the best is the `"max"` or the `"min"`.
        limits: The ends of the colour scale, to share it between plots.
        ax: Where to draw.
    """
    grid = np.asarray(values, dtype=float)
    if grid.shape != (len(y), len(x)):
        raise ValueError(f"values has shape {grid.shape}; give {len(y)} rows (y) of {len(x)} (x).")
    if goal not in ("min", "max"):
        raise ValueError(f"goal must be 'min' or 'max', not {goal!r}.")
    ax = _axes(ax, 3.6, xlabel, ylabel)
    colours = "cividis" if goal == "max" else "cividis_r"
    image = ax.imshow(grid, colours, aspect="auto", origin="lower", interpolation="none")
    image.set_clim(*(limits or (None, None)))
    ax.figure.colorbar(image, ax=ax).set_label(_wrapped(label, 36), **_TEXT)
    for axis, levels in ((ax.xaxis, x), (ax.yaxis, y)):
        ticks = range(0, len(levels), -(-len(levels) // 7))
        names = [f"{level:g}" if isinstance(level, float) else level for level in levels]
        axis.set_ticks(ticks, [_wrapped(names[tick], 12) for tick in ticks], **_TEXT)
    if not np.isnan(grid).all():
        row, column = np.unravel_index(np.nanargmax(grid if goal == "max" else -grid), grid.shape)
        ax.plot(column, row, "*", color="white", markeredgecolor="black", ms=13, clip_on=False)
    return ax


def curves(
    series: Mapping[str, ArrayLike],
    x: ArrayLike | None = None,
    *,
    bands: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
    xlabel: str = "step",
    ylabel: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw a line for each label, each with its own dashes and marker.

    Args:
        series: For each label, its value at each `x`.
        x: The horizontal positions; by default 0, 1, 2, …
        bands: For some labels, the low and high edges of a shaded band.
        xlabel: What `x` is.
        ylabel: What the values are.
        ax: Where to draw.
    """
    ax = _axes(ax, 3.0, xlabel, ylabel)
    lines = []
    for number, (label, given) in enumerate(series.items()):
        values, colour = np.asarray(given, dtype=float), _COLOURS[number % len(_COLOURS)]
        places = np.arange(len(values)) if x is None else np.asarray(x)
        if bands and label in bands:
            ax.fill_between(places, *bands[label], color=colour, alpha=0.15, linewidth=0)
        gap = max(1, len(values) // 8)
        lines += ax.plot(
            places,
            values,
            color=colour,
            linestyle=_DASHES[number % len(_DASHES)],
            linewidth=1.2,
            marker=_MARKERS[number % len(_MARKERS)],
            markevery=(gap * number // len(series), gap),
            markersize=5,
        )
    _legend(ax, lines, list(series))
    return ax


def _wrapped(label: object, width: int) -> str:
    return textwrap.fill(printable(label), width, max_lines=4, placeholder="…")


def _axes(ax: Axes | None, height: float, xlabel: str, ylabel: str = "") -> Axes:
    if ax is None:
        ax = Figure((_WIDTH, height), layout="constrained", label=__name__).add_subplot()
    ax.set_xlabel(_wrapped(xlabel, 40), **_TEXT)
    ax.set_ylabel(_wrapped(ylabel, 32), **_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _rows(ax: Axes | None, labels: list[str], xlabel: str) -> Axes:
    """Axes with one labelled row for each label, from the top down."""
    labels = [_wrapped(label, 22) for label in labels]
    lines = 1 + max((label.count("\n") for label in labels), default=0)
    ax = _axes(ax, 1.0 + len(labels) * (0.16 + 0.16 * lines), xlabel)
    ax.set_yticks(range(len(labels)), labels, **_TEXT)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="x", alpha=0.3)
    return ax


def _legend(ax: Axes, handles: Sequence[Artist], labels: list[str]) -> None:
    """Put a legend above the axes, where it hides no data."""
    longest = max((len(str(label)) for label in labels), default=0)
    columns = max(1, 48 // (longest + 7))
    labels = [_wrapped(label, 42) for label in labels]
    # The labels are set afterwards because Matplotlib drops those that start with an underscore.
    legend = ax.legend(
        handles,
        ["label"] * len(labels),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        columnspacing=1,
        handleheight=1.1,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **_TEXT)
    figure = ax.figure.figure
    if figure.get_label() == __name__:  # a user's own figure keeps its size
        lines = sum(1 + label.count("\n") for label in labels)
        figure.set_figheight(figure.get_figheight() + 0.22 * -(-lines // columns))
