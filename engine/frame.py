"""The frame, the sketch views and the 12 cameras, shared by the add-on, the engine and training.

The frame is Blender's: +Z is up and the object faces -Y. In *shape units* the drawn shape's box is centred
and its longest side is 2. Every picture is indexed [up, right], so row 0 is the bottom row.
"""

import numpy as np

Array = np.ndarray

VIEWS = ("front", "side", "top")
#: The axes that run right and up in each sketch.
VIEW_AXES = {"front": (0, 2), "side": (1, 2), "top": (0, 1)}
#: For each axis, the two sketches that show it.
SHARED = (("front", "top"), ("side", "top"), ("front", "side"))
#: The axis that each sketch looks along.
DEPTH_AXIS = {"front": 1, "side": 0, "top": 2}
#: The same axis in a grid that is indexed [z, y, x].
GRID_AXIS = {view: 2 - axis for view, axis in DEPTH_AXIS.items()}

#: On a sketch's right and up: a quarter turn anticlockwise, and a mirror from left to right.
QUARTER_TURN, MIRROR = np.array([[0, -1], [1, 0]]), np.array([[-1, 0], [0, 1]])

#: The network reads each sketch on a square canvas of this many pixels ...
CANVAS_PX = 256
#: ... that reaches this far from its centre, in shape units.
CANVAS_RADIUS = 1.1
CANVAS_PITCH = 2 * CANVAS_RADIUS / CANVAS_PX
#: Distances to an outline are cut off here, in shape units.
OUTLINE_REACH = 0.25
#: Where views disagree, a shape may fall this far short of an outline, in shape units. A wider gap is a lost part.
FRINGE = 0.05


def pixel_centres(count: int, radius: float) -> Array:
    """Coordinates of `count` pixels that tile [-radius, radius]."""
    return ((np.arange(count) + 0.5) * 2 / count - 1) * radius


def _icosahedron_cameras() -> Array:
    golden = (1 + 5**0.5) / 2
    eyes = np.array([np.roll((0, a, b), k) for k in range(3) for a in (1, -1) for b in (golden, -golden)])
    eyes /= np.linalg.norm(eyes, axis=1, keepdims=True)
    right = np.cross((0, 0, 1), eyes)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    return np.stack([right, np.cross(eyes, right), eyes], axis=1).astype(np.float32)


#: (12, 3, 3) orthographic cameras. Each one's rows point right, up and towards the eye.
CAMERAS = _icosahedron_cameras()
#: A camera counts for a surface that it meets at a cosine above this. Some other one sees the rest better.
SQUARELY_SEEN = 0.35
