"""The worker's jobs that need the network. `jobs.run` gives each its sketches as a prepared drawing."""

import contextlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import pipeline
from ..data import Mesh, Options, OrthosketchError, Progress, Reconstruction, SnapOptions, Survey
from ..network.devices import with_network
from ..quads import finish_quads
from ..sketches import raster
from ..sketches.drawing import Drawing
from ..snapping.refine import refine


def reconstruct(progress: Progress, model: Path | None, drawing: Drawing, options: Options) -> Reconstruction:
    return replace(pipeline.run(drawing, options, model, progress), maps=None)


def foresee(progress: Progress, model: Path | None, drawing: Drawing, options: Options) -> None:
    """Run the network ahead of a click, which reports any failure."""
    with contextlib.suppress(OrthosketchError):
        pipeline.predict(drawing, options, model)


def preview(progress: Progress, model: Path | None, drawing: Drawing, options: Options) -> Reconstruction:
    return pipeline.preview(drawing, options, model)


def _interpreted(drawing: Drawing, options: Options, model: Path | None) -> tuple[Drawing, str, tuple[str, ...]]:
    return with_network(model, lambda network: pipeline.interpret(drawing, options, network))


def survey(
    progress: Progress, model: Path | None, drawing: Drawing, options: Options
) -> tuple[dict[str, Survey], tuple[str, ...], str]:
    """How each view is read, the notes that a reconstruction would come with, and the network's device."""
    drawing, device, notes = _interpreted(drawing, options, model)
    surveys = {}
    for view, figure in drawing.figures.items():
        placement = figure.to_source @ raster.affine(np.array(figure.filled.shape[::-1], float), 0)
        box = raster.apply(figure.to_source, figure.box)
        surveys[view] = Survey(figure.page.ink, figure.distance < 0, placement[:2], box)
    return surveys, drawing.notes + notes, device


def snap(
    progress: Progress, model: Path | None, drawing: Drawing, options: Options, mesh: Mesh, manner: SnapOptions
) -> Reconstruction:
    """`mesh`, in plane coordinates, pulled onto the sketches."""
    return refine(mesh, _interpreted(drawing, options, model)[0], manner)


def quads(
    progress: Progress, model: Path | None, drawing: Drawing, quads: Mesh, original: Reconstruction, options: Options
) -> Mesh | None:
    return finish_quads(quads, original, _interpreted(drawing, options, model)[0], options.snap)
