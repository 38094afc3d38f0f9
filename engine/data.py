"""The plain data that the stages hand to each other. Needs numpy only, so Blender may import it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .frame import CAMERAS, Array


class OrthosketchError(ValueError):
    """A problem that the user can mend. The message is one sentence, fit to show as it is."""


@dataclass(frozen=True)
class Mesh:
    """A triangle mesh."""

    vertices: Array  #: (n, 3) floats
    faces: Array  #: (m, 3) indices into `vertices`


@dataclass(frozen=True)
class Maps:
    """What the 12 cameras see. Each map is square and reaches `radius` from its centre."""

    depth: Array  #: (12, n, n), the surface's coordinate towards the eye, in shape units
    normals: Array  #: (12, n, n, 3), unit vectors in each camera's own frame
    foreground: Array  #: (12, n, n), probabilities
    radius: float

    @property
    def pitch(self) -> float:
        """A pixel's width in shape units."""
        return 2 * self.radius / self.depth.shape[-1]

    def points(self) -> "Points":
        """The foreground pixels of all views, lifted into the shape's frame."""
        view, row, column = np.nonzero(self.foreground > 0.5)
        across = (np.stack([column, row], axis=1) + 0.5) * self.pitch - self.radius
        local = np.column_stack([across, self.depth[view, row, column]])
        return Points(
            np.einsum("ni,nij->nj", local, CAMERAS[view]),
            np.einsum("ni,nij->nj", self.normals[view, row, column], CAMERAS[view]),
        )


@dataclass(frozen=True)
class Points:
    """Samples of a surface."""

    positions: Array  #: (n, 3)
    normals: Array  #: (n, 3), unit vectors that point outward


def unit(vectors: Array) -> Array:
    """`vectors` (..., d) scaled to length 1. Zero vectors stay zero."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), 1e-20)[..., None]


@dataclass(frozen=True)
class Sketch:
    """One view as the user gave it: an image, strokes, or strokes over an image.

    *Plane coordinates* run right and up in any unit that all views share. An image with no `placement` is
    fitted to the other views.
    """

    image: Path | Array | bytes | None = None  #: a file, its bytes, or pixels with the top row first
    placement: Array | None = None  #: (2, 3) affine map from the image's unit square to plane coordinates
    strokes: tuple[Array, ...] = ()  #: (n, 2) polylines in plane coordinates, oldest first
    marks: tuple[tuple[float, float, bool], ...] = ()  #: plane coordinates, and whether a hole is there
    name: str = ""  #: what messages call the image, if not its path


@dataclass(frozen=True)
class Outline:
    """Samples of one view's outline, the rims of its holes included."""

    view: str
    positions: Array  #: (n, 2) right and up
    normals: Array  #: (n, 2) unit vectors that point away from the shape; zero where that is not known


@dataclass(frozen=True)
class Reconstruction(Mesh):
    """A mesh, and what the user should know about it."""

    notes: tuple[str, ...] = ()  #: sentences, such as which views disagree
    device: str = "cpu"  #: where the network ran
