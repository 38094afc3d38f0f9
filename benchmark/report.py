"""Run the benchmark, and give its figures as lines of Markdown."""

import importlib.util
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ..engine import pipeline
from ..engine.data import READING, STAGES, Options, Sketch, SnapOptions
from ..engine.network.devices import best_device
from ..engine.sketches.drawing import prepare
from ..engine.snapping.refine import refine
from . import cases
from .cases import Case
from .timing import median, seconds


def _row(*cells: object) -> str:
    return "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def _head(*names: str) -> str:
    return f"\n{_row(*names)}\n|{'---|' * len(names)}"


def _have(*libraries: str) -> bool:
    return all(importlib.util.find_spec(name) for name in libraries)


def _stages(case: Case) -> list[float]:
    """Seconds for each stage, and for the whole."""
    starts = {READING: time.perf_counter()}
    drawing = prepare({view: Sketch(image) for view, image in case.images.items()})
    pipeline.run(drawing, Options(), progress=lambda stage: starts.update({stage: time.perf_counter()}))
    clock = [*starts.values(), time.perf_counter()]
    # A round shape is snapped as it is meshed.
    taken = dict(zip(starts, np.diff(clock), strict=True))
    return [*(taken.get(stage, 0.0) for stage in STAGES[1:]), clock[-1] - clock[0]]


def _growth(shapes: list[Case], repeats: int) -> Iterator[str]:
    yield _head("stage", "input", "seconds")
    for megapixels in (0.5, 5, 50):
        yield _row(
            "reading",
            f"{megapixels} megapixels",
            median(partial(prepare, {"front": cases.scan(shapes[2], megapixels)}), repeats),
        )
    for strokes in (10, 100, 1000, 10_000):
        yield _row(
            "reading", f"{strokes} strokes", median(partial(prepare, {"front": cases.scribble(strokes)}), repeats)
        )
    drawing = prepare({"front": Sketch(strokes=(cases.oval(),)), "side": Sketch(strokes=(cases.oval(0.7),))})
    for vertices in (20_000, 200_000):
        mesh = cases.ball(vertices)
        yield _row(
            "Snap to Contours",
            f"{len(mesh.vertices)} vertices",
            median(partial(refine, mesh, drawing, SnapOptions()), repeats),
        )


def _interfaces(shapes: list[Case], baseline: float, repeats: int, clicks: int, folder: Path) -> Iterator[str]:
    for number, case in enumerate(shapes):
        (folder / str(number)).mkdir()
        for view, image in case.images.items():
            (folder / str(number) / f"{view}.png").write_bytes(image)

    def python(*arguments: object) -> None:
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, cwd=folder)

    def timed(name: str, taken: float) -> str:
        return _row(name, taken, f"{baseline / taken:.1f}" if baseline else "")

    yield _head("interface", "seconds", "times as fast as the baseline")
    script = "from orthosketch.engine import reconstruct; reconstruct('2/front.png', '2/side.png')"
    yield timed("Python, cold", median(partial(python, "-c", script), repeats))
    command = partial(python, "-m", "orthosketch", "reconstruct")
    yield timed("command line, cold", median(partial(command, "2", "-o", "."), repeats))
    yield timed("command line, a folder, per set", seconds(partial(command, ".", "-o", ".")) / len(shapes))
    if not _have("bpy", "psutil"):
        yield "\nThe add-on was not timed: that needs bpy and psutil."
        return
    python("-m", "orthosketch.benchmark.blender", folder, repeats, clicks)
    blender = json.loads((folder / "blender.json").read_text())
    yield timed("operator, warm, median of the cases", float(np.median(blender["warm"])))
    yield timed("operator, warm, slowest case", max(blender["warm"]))
    yield timed(f"operator, first click ({blender['first'] / blender['warm'][0]:.2f} of a warm one)", blender["first"])
    yield timed("operator, once the panel shows the sketches, median", float(np.median(blender["surveyed"])))
    yield timed("operator, once the sketches have rested, median", float(np.median(blender["rested"])))
    yield timed("live preview, median of the cases", float(np.median(blender["previews"])))
    yield _row("operator with Quads", blender["quads"], "")
    yield _row("Snap operator on a result", blender["snap"], "")
    early, late, peak = blender["memory"]
    yield f"\nThe worker's peak was {peak:.0f} MB."
    yield f"Over {clicks} clicks it held at most {early:.0f} MB in the first half and {late:.0f} MB in the second."


def report(repeats: int, clicks: int) -> Iterator[str]:
    """Medians of `repeats`, in seconds. The worker's memory is watched over so many `clicks`."""
    shapes, baseline = cases.shapes(), 0.0
    yield f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores."
    yield f"torch {torch.__version__} on {best_device()} in float32."
    _stages(shapes[0])
    yield _head("Python, warm", "reading", "network", "fusion", "meshing", "snapping", "finishing", "whole")
    for case in shapes:
        yield _row(case.name, *np.median([_stages(case) for _ in range(repeats)], axis=0))
    yield from _growth(shapes, repeats)
    if _have("open3d"):
        from .baseline import time_network, time_poisson

        network, poisson = time_network(shapes[0], repeats), float(np.median([time_poisson(case) for case in shapes]))
        baseline = network + poisson
        yield f"\nThe baseline takes {baseline:.2f} s on the CPU: network {network:.2f}, Poisson {poisson:.2f}."
    else:
        yield "\nThe baseline was not timed: that needs Open3D, from the package's `benchmark` extra."
    with tempfile.TemporaryDirectory() as folder:
        yield from _interfaces(shapes, baseline, repeats, clicks, Path(folder))
