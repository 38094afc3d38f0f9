"""Remesh a reconstruction into quads with Blender's QuadriFlow."""

import contextlib
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context

from ..engine.data import Mesh, Options, Reconstruction, Sketch
from .client import Job
from .results import build_mesh, read_array

#: The quads when there is no face budget.
USUAL_QUADS = 4000
SEEDS = 3
#: QuadriFlow is asked again, for fewer, if it makes this many times the budget.
MOST_EXCESS = 1.2
#: QuadriFlow refuses edges under 0.0001, so it works on a copy of this size.
WORKING_SIZE = 100.0
FAILED = "QuadriFlow could not make closed quads of this shape, so it keeps its triangles; more faces may help."


def for_remeshing(options: Options) -> Options:
    """`options` for triangles that are a little finer than the quads will be. QuadriFlow is slow on more."""
    quads = options.faces or USUAL_QUADS
    return replace(options, faces=4 * quads, quads=quads)


def _quadriflow(result: Reconstruction, count: int, seed: int, context: Context) -> Mesh:
    """The quads of the whole, or of a symmetric result's right half. There are none if it fails."""
    low, high = result.vertices.min(axis=0), result.vertices.max(axis=0)
    centre, zoom = (low + high) / 2, WORKING_SIZE / (high - low).max()
    vertices, faces = (result.vertices - centre) * zoom, result.faces
    if result.symmetric:
        used, faces = np.unique(faces[vertices[faces, 0].sum(axis=1) > 0].ravel(), return_inverse=True)
        vertices, faces, count = vertices[used], faces.reshape(-1, 3), count // 2
    obj = bpy.data.objects.new("Remeshing", build_mesh(vertices, faces))
    context.scene.collection.objects.link(obj)
    try:
        with context.temp_override(object=obj, active_object=obj), contextlib.suppress(RuntimeError):
            bpy.ops.object.quadriflow_remesh(
                target_faces=count, seed=seed, use_mesh_symmetry=False, use_preserve_boundary=result.symmetric
            )
        corners = read_array(obj.data.loops, "vertex_index", np.int32)
        faces = corners.reshape(-1, 4) if len(corners) == 4 * len(obj.data.polygons) else np.zeros((0, 4), int)
        return Mesh(read_array(obj.data.vertices, "co", np.float32, 3).astype(float) / zoom + centre, faces)
    finally:
        bpy.data.batch_remove([obj, obj.data])


def remesh(result: Reconstruction, sketches: dict[str, Sketch], context: Context) -> Reconstruction:
    """`result` in quads and snapped again, or else as it is with a note."""
    if result.faces.shape[1] == 4:
        return result
    options = context.scene.orthosketch.options()
    asked = budget = options.faces or USUAL_QUADS
    best = replace(result, notes=(*result.notes, FAILED))
    for seed in range(SEEDS):
        quads = _quadriflow(result, asked, seed, context)
        job = Job("quads", sketches=sketches, quads=quads, original=result, options=options)
        if finished := job.result():
            best = replace(result, vertices=finished.vertices, faces=finished.faces)
            if len(best.faces) <= MOST_EXCESS * budget:
                break
            asked = asked * budget // len(best.faces)
    return best
