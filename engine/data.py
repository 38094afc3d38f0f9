"""The plain data that the stages hand to each other. Needs numpy only, so Blender may import it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .frame import CAMERAS, Array

#: What a reconstruction reports as it goes.
STAGES = (
    "Starting",
    "Reading the sketches",
    "Predicting 12 views",
    "Fusing the views",
    "Meshing",
    "Snapping",
    "Finishing",
)
STARTING, READING, PREDICTING, FUSING, MESHING, SNAPPING, FINISHING = STAGES
Progress = Callable[[str], None]
#: The smallest face budget.
FEWEST_FACES = 100


class OrthosketchError(ValueError):
    """A problem that the user can mend. The message is one sentence, fit to show as it is."""


class EmptyShapeError(OrthosketchError):
    """The sketches were read, but nothing solid came of them."""

    def __init__(self, message: str = "The sketches enclose too little to make a shape of.") -> None:
        super().__init__(message)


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
    unseen: "Points | None" = None  #: the surface that none of the cameras sees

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


def dot(one: Array, other: Array) -> Array:
    """(n,) the products of two lists of vectors."""
    return np.einsum("ni,ni->n", one, other)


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
    turn: Array | None = None  #: with no placement: a (2, 2) quarter turn or mirror that overrules any guess
    strokes: tuple[Array, ...] = ()  #: (n, 2) polylines in plane coordinates, oldest first
    marks: tuple[tuple[float, float, bool], ...] = ()  #: plane coordinates, and whether a hole is there
    name: str = ""  #: what messages call the image, if not its path


@dataclass(frozen=True)
class Outline:
    """Samples of one view's outline, the rims of its holes included."""

    view: str
    positions: Array  #: (n, 2) right and up
    normals: Array  #: (n, 2) unit vectors that point away from the shape
    partial: bool = False  #: the samples say nothing about the rest of the silhouette
    trembles: bool = False  #: it was drawn by an unsteady hand


@dataclass(frozen=True)
class Reconstruction(Mesh):
    """A mesh, and what the user should know about it."""

    notes: tuple[str, ...] = ()  #: sentences, such as which views disagree
    device: str = "cpu"  #: where the network ran
    symmetric: bool = False  #: vertices and faces mirror exactly across the middle of the drawn shape
    maps: Maps | None = field(default=None, repr=False)  #: what the network predicted, in shape units


@dataclass(frozen=True)
class SheetView:
    """One view found on a sheet."""

    box: tuple[int, int, int, int]  #: left, top, right and bottom, in pixels of the upright sheet
    role: str | None  #: "front", "side", "top", or None for a back, other-side or three-quarter view
    image: Array  #: the view alone, dark on white, ready for `reconstruct`


@dataclass(frozen=True)
class Survey:
    """How the engine reads one view, for showing to the user before any mesh is made."""

    ink: Array  #: (h, w) darkness from 0 to 1, indexed [up, right]
    solid: Array  #: (h, w) booleans
    placement: Array  #: (2, 3) from these pictures' unit square to plane coordinates
    box: Array  #: (2, 2) the outline's least and greatest plane coordinates


@dataclass(frozen=True)
class Options:
    """What kind of mesh a reconstruction makes."""

    snap: bool = True
    symmetry: bool | None = None  #: None follows the drawing
    faces: int | None = None  #: the most triangles
    line_up: bool = True  #: parts that two views draw at different places are moved together
    quads: int | None = None  #: a round shape gets about this many quads instead

    def __post_init__(self) -> None:
        if self.symmetry not in (None, True, False):
            raise OrthosketchError(f"Symmetry is True, False or None, not {self.symmetry!r}.")
        if self.faces is not None and self.faces < FEWEST_FACES:
            raise OrthosketchError(f"The face budget must be at least {FEWEST_FACES}.")


@dataclass(frozen=True)
class SnapOptions:
    """How Snap to Contours treats a mesh."""

    strength: float = 1.0  #: the share of the way that the silhouette moves
    stiffness: float = 1.0  #: scales the size of the smallest feature that is followed
    symmetric: bool = False  #: what is drawn on one side of X = 0 also holds on the other
    freedom: Array | None = None  #: (n,) from 0 for a vertex that stays to 1 for one that is free
    crease: float = 0.0  #: inner strokes are pressed in at -1 and raised at 1
