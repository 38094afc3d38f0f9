"""The samples for the judge of holes, drawn once into a work folder."""

from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..engine.sketches.graph import Graph
from .hole_samples import Sample, draw_samples
from .processes import mapped
from .shapes import Recipe

SHAPES_PER_FILE = 100
#: These parts of a graph have a row for each link, and the others one for each node.
_LINK_PARTS = ("pairs", "shares", "links")


def _draw_file(job: tuple[int, list[Recipe]], work: Path) -> None:
    number, recipes = job
    shapes = [views for views in map(draw_samples, recipes) if views]
    if not shapes:
        return
    graphs, solid = zip(*chain(*shapes), strict=True)
    parts = {name: np.concatenate([getattr(graph, name) for graph in graphs]) for name in Graph._fields}
    parts["solid"], parts["views"] = np.concatenate(solid), np.array([len(views) for views in shapes])
    parts["ends"] = np.cumsum([(len(graph.cells), len(graph.links)) for graph in graphs], axis=0)
    # A run that is stopped leaves no file half written.
    np.savez(unfinished := work / f"unfinished-{number}.npz", **parts)
    unfinished.rename(work / f"cells-{number}.npz")


def _read_file(path: Path) -> list[list[Sample]]:
    with np.load(path) as file:
        nodes, links = file["ends"][:-1].T
        parts = [np.split(file[name], links if name in _LINK_PARTS else nodes) for name in (*Graph._fields, "solid")]
        samples = (Sample(Graph(*graph), solid) for *graph, solid in zip(*parts, strict=True))
        return [list(islice(samples, count)) for count in file["views"]]


def drawn_shapes(recipes: list[Recipe], work: Path, workers: int) -> list[list[Sample]]:
    """The views of each of the `recipes`. Only those that `work` lacks are drawn."""
    jobs = list(enumerate(recipes[k : k + SHAPES_PER_FILE] for k in range(0, len(recipes), SHAPES_PER_FILE)))
    paths = [work / f"cells-{number}.npz" for number, _ in jobs]
    mapped(partial(_draw_file, work=work), [job for job in jobs if not paths[job[0]].exists()], workers, "drawing")
    return [views for path in paths if path.exists() for views in _read_file(path)]
