#!/usr/bin/env python3
"""Draws the plots of docs/performance.md from gpu_bench's results and the tuner's logs."""

import argparse
import math
import re
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import geometric_mean, median

import results
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import BATCHES, DTYPES, OPS, PEERS, SIZES, Cell, Row

Series = dict[Cell, float]
Times = dict[Cell, dict[str, float]]


def panels(title: str, height: float) -> tuple[Figure, dict[str, Axes]]:
    """A panel for each operation."""
    figure = Figure(figsize=(12, height), layout="constrained")
    figure.suptitle(title)
    axes = dict(zip(OPS, figure.subplots(2, 3).flat, strict=True))
    for op, panel in axes.items():
        panel.set_title(op)
    return figure, axes


def ratio_axes(panel: Axes) -> None:
    """Ratios against n, both on logarithmic scales."""
    panel.set_xscale("log")
    panel.set_yscale("log")
    panel.axhline(1, color="black", linewidth=0.8)
    low, high = panel.get_ylim()
    ticks: list[float] = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500]
    if high / low < 6:
        ticks += [0.3, 0.7, 1.5, 3]
    if high / low < 2:
        ticks += [0.8, 0.9, 1.1, 1.2, 1.3]
    if high / low < 1.2:
        ticks += [0.95, 1.02, 1.05]
    ticks = [tick for tick in ticks if low <= tick <= high]
    panel.set_xticks(SIZES, [str(n) for n in SIZES])
    panel.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    panel.minorticks_off()
    panel.set_xlabel("n")
    panel.grid(alpha=0.25)


def plot_ratios(title: str, series: dict[str, Series]) -> Figure:
    """A colour for each series. Where one has several batches, their geometric mean is drawn."""
    figure, axes = panels(title, 7)
    lines = {}
    for op, panel in axes.items():
        for (colour, label), dtype in product(enumerate(series), DTYPES):
            cells = {c: v for c, v in series[label].items() if (c.op, c.dtype) == (op, dtype)}
            sizes = sorted({cell.n for cell in cells})
            means = [geometric_mean(v for c, v in cells.items() if c.n == n) for n in sizes]
            if sizes:
                style = f"C{colour}" + (".-" if dtype == "f32" else ".--")
                lines[colour, f"{label}, {dtype}"] = panel.plot(sizes, means, style)[0]
        ratio_axes(panel)
    order = sorted(lines)
    figure.legend(
        [lines[key] for key in order],
        [label for _, label in order],
        loc="outside lower center",
        ncols=len(series),
    )
    return figure


def by_batch(values: Series) -> dict[str, Series]:
    return {f"batch {b}": {c: v for c, v in values.items() if c.batch == b} for b in BATCHES}


def plot_placements(cells: dict[Cell, Row]) -> Figure:
    title = "Lanes to a problem in the fastest placement (s: staged, c: cut into parts)"
    figure, axes = panels(title, 5.5)
    lines = list(product(DTYPES, BATCHES))
    for op, panel in axes.items():
        shades = [[math.nan] * len(SIZES) for _ in lines]
        for (y, (dtype, batch)), (x, n) in product(enumerate(lines), enumerate(SIZES)):
            if row := cells.get(Cell(op, dtype, n, batch)):
                name = results.placement_of(row)
                lanes = int(re.findall(r"\d+", name)[0])
                shades[y][x] = math.log2(lanes)
                text = f"{lanes}{'s' * ('_in' in name)}{'c' * ('_cut' in name)}"
                colour = "white" if lanes > 32 else "black"
                panel.text(x, y, text, ha="center", va="center", fontsize=6.5, color=colour)
        panel.imshow(shades, cmap="YlGnBu", vmin=0, vmax=10, aspect="auto")
        panel.set_xticks(range(len(SIZES)), [str(n) for n in SIZES])
        labels = [f"{dtype}, {batch}" if OPS.index(op) % 3 == 0 else "" for dtype, batch in lines]
        panel.set_yticks(range(len(lines)), labels)
        panel.set_xlabel("n")
    return figure


def plot_speedups(cells: dict[Cell, Row]) -> Figure:
    series = {
        label: {cell: results.ratio(row, column) for cell, row in cells.items() if row.get(column)}
        for column, label in PEERS.items()
    }
    title = "Speed-up over each peer, in geometric mean over the batches"
    return plot_ratios(title, {label: values for label, values in series.items() if values})


def plot_floor(cells: dict[Cell, Row]) -> Figure:
    over = {cell: 1 / results.ratio(row, "floor_us") for cell, row in cells.items()}
    return plot_ratios("Time over that of only streaming the operands", by_batch(over))


def plot_wrong(log: list[Row]) -> Figure:
    times = results.candidates(log)

    def cost(pick: Callable[[list[float]], float]) -> Series:
        return {cell: pick(list(t.values())) / min(t.values()) for cell, t in times.items()}

    model = {results.cell_of(row): row["placement"] for row in log if row["modelled"] == "1"}
    series = {
        "the model's": cost_of(model, times),
        "the median": cost(median),
        "the slowest timed": cost(max),
    }
    return plot_ratios("Time of other candidates over the fastest one's", series)


def cost_of(choices: dict[Cell, str], times: Times) -> Series:
    """The time of a chosen placement over the fastest, in the cells where it was timed."""
    return {
        cell: timed[choices[cell]] / min(timed.values())
        for cell, timed in times.items()
        if choices.get(cell) in timed
    }


def plot_transfer(cells: dict[Cell, Row], log: list[Row]) -> Figure:
    choices = {cell: results.placement_of(row) for cell, row in cells.items()}
    cost = cost_of(choices, results.candidates(log))
    title = (
        f"On an {log[0]['gpu']}: these placements' time over its own fastest "
        f"({geometric_mean(cost.values()):.3f} in geometric mean over {len(cost)} cells)"
    )
    return plot_ratios(title, by_batch(cost))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from gpu_bench -o, or score.py --save")
    parser.add_argument("--log", type=Path, help="from frit tune --log, on the same GPU")
    parser.add_argument("--other-log", type=Path, help="from frit tune --log, on another GPU")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    arguments = parser.parse_args()

    cells = results.sweep(results.read(arguments.results))
    if not cells:
        parser.error(f"{arguments.results} has no cell of the standard sweep")
    figures = {
        "placements": plot_placements(cells),
        "speedup": plot_speedups(cells),
        "floor": plot_floor(cells),
    }
    if arguments.log:
        figures["wrong-placement"] = plot_wrong(results.read(arguments.log))
    if arguments.other_log:
        figures["other-gpu"] = plot_transfer(cells, results.read(arguments.other_log))
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(arguments.output / f"{name}.png", dpi=90)
        print(arguments.output / f"{name}.png")


if __name__ == "__main__":
    main()
