"""Time the add-on in Blender's Python module: `python -m orthosketch.benchmark.blender FOLDER REPEATS CLICKS`.

FOLDER holds a subfolder of images for each case. The figures go to its `blender.json`.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import psutil

from .. import register
from ..scene import client, planes, results, sketches
from .timing import seconds

#: How long a modeler takes between adding planes and the first click, at the least.
DRAWING_SECONDS = 10


def _load(folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.orthosketch.add_planes()
    for path in sorted(folder.iterdir()):
        bpy.ops.orthosketch.load_sketch(view=path.stem.upper(), filepath=str(path))


def _nudge(most: int) -> None:
    """Shift that many images a little, so that the worker has to read them anew."""
    for empty in [obj for obj in bpy.data.objects if obj.empty_display_type == "IMAGE"][:most]:
        empty.location.z += 1e-5
        empty.location.x += 1e-5


def _click() -> float:
    _nudge(3)
    return seconds(bpy.ops.orthosketch.reconstruct)


def _job(name: str) -> Any:
    context = bpy.context
    views = sketches.read_all(planes.active_set(context.scene), context)
    return client.Job(name, sketches=views, options=context.scene.orthosketch.options()).result()


def _click_after(job: str) -> float:
    """In a window, the panel reads the sketches after each change, and the network runs once they rest."""
    _nudge(3)
    _job(job)
    return seconds(bpy.ops.orthosketch.reconstruct)


def _preview() -> None:
    """What live mode does after a stroke in one view."""
    _nudge(1)
    results.deliver(planes.active_set(bpy.context.scene), _job("preview"), bpy.context)


def _peak_mb(process: psutil.Process) -> float:
    """Where the system keeps no peak, the present size."""
    status = Path(f"/proc/{process.pid}/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return getattr(process.memory_info(), "peak_wset", process.memory_info().rss) / 1e6


def measure(folder: Path, repeats: int, clicks: int) -> dict[str, object]:
    cases = sorted(path for path in folder.iterdir() if path.is_dir())
    figures: dict[str, object] = {}
    register()
    _load(cases[0])
    time.sleep(DRAWING_SECONDS)
    first, warm, surveyed, rested, previews = _click(), [], [], [], []
    for case in cases:
        _load(case)
        warm.append(np.median([_click() for _ in range(repeats)]))
        surveyed.append(np.median([_click_after("survey") for _ in range(repeats)]))
        rested.append(np.median([_click_after("foresee") for _ in range(repeats)]))
        previews.append(np.median([seconds(_preview) for _ in range(repeats)]))
    _load(cases[2])
    _click()
    figures["snap"] = np.median([seconds(bpy.ops.orthosketch.snap_to_contours) for _ in range(repeats)])
    bpy.context.scene.orthosketch.quads = True
    figures["quads"] = _click()
    bpy.context.scene.orthosketch.quads = False
    worker, sizes = psutil.Process(client.start().process.pid), []
    for click in range(clicks):
        if click % 5 == 0:
            _load(cases[click // 5 % len(cases)])
        _click()
        sizes.append(worker.memory_info().rss / 1e6)
    halves = [max(sizes[: -(-clicks // 2)]), max(sizes[clicks // 2 :])]
    figures |= {"warm": warm, "surveyed": surveyed, "rested": rested, "previews": previews}
    return {"first": first, "memory": [*halves, _peak_mb(worker)], **figures}


if __name__ == "__main__":
    Path(sys.argv[1], "blender.json").write_text(json.dumps(measure(Path(sys.argv[1]), *map(int, sys.argv[2:]))))
