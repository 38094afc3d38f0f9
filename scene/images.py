"""Image empties on the planes."""

import bpy
import numpy as np
from bpy.types import Context, Image, Object
from mathutils import Matrix

from ..engine.data import OrthosketchError
from ..engine.frame import VIEW_AXES, Array
from . import planes

PNG_SIGNATURE = b"\x89PNG"


def image_of(root: Object, view: str, context: Context) -> Object | None:
    """The view's image empty, if it shows an image."""
    empty = planes.in_scene(planes.view_of(root, view).image, context.scene)
    return empty if empty and empty.data else None


def read(image: Image, view: str) -> bytes | Array:
    """What Blender shows: the packed file if that is up to date, else the pixels, top row first."""
    if image.packed_file and not image.is_dirty and (data := image.packed_file.data).startswith(PNG_SIGNATURE):
        return data
    width, height = image.size
    if not width:
        raise OrthosketchError(f"The {view} sketch {image.filepath or image.name} is missing or cannot be read.")
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    pixels.clip(0, 1, out=pixels)
    if image.is_float:
        pixels[..., :3] **= 1 / 2.2  # Float images are linear.
    pixels *= 255
    return pixels[::-1].round().astype(np.uint8)


def _from_unit_square(empty: Object) -> Array:
    """(4, 3) from the image's unit square to the empty's own frame."""
    size = np.array(empty.data.size, float).clip(1)
    size *= empty.empty_display_size / size.max()
    return np.array(
        [
            [size[0], 0, size[0] * empty.empty_image_offset[0]],
            [0, size[1], size[1] * empty.empty_image_offset[1]],
            [0, 0, 0],
            [0, 0, 1],
        ]
    )


def placement(root: Object, view: str, empty: Object) -> Array:
    """(2, 3) from the image's unit square to plane coordinates."""
    in_set = planes.world_to_set(root) @ np.array(empty.matrix_world)
    if empty.parent == root and not empty.constraints:
        # Exact, however far from the origin the set stands.
        in_set = np.array(empty.matrix_parent_inverse @ empty.matrix_basis)
    return (in_set @ _from_unit_square(empty))[list(VIEW_AXES[view])]


def place(root: Object, view: str, empty: Object, where: Array) -> None:
    """The inverse of `placement`."""
    flat = np.vstack([where, (0, 0, 1)]) @ np.linalg.inv(_from_unit_square(empty)[[0, 1, 3]])
    matrix = np.eye(4)
    matrix[:2, [0, 1, 3]] = flat[:2]
    # A mirrored image is seen from behind, which spares it a negative scale.
    matrix[2, 2] = np.sign(np.linalg.det(flat))
    empty.parent, empty.matrix_parent_inverse = root, Matrix.Identity(4)
    empty.matrix_basis = planes.view_matrix(view) @ Matrix(matrix)


def show(root: Object, view: str, name: str, png: bytes, context: Context) -> Object:
    """Pack `png` into the file and put it on the view's image empty."""
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    stored = planes.view_of(root, view)
    if not planes.in_scene(stored.image, context.scene):
        empty = stored.image = planes.adopt(bpy.data.objects.new(f"{view.title()} Image", None), root)
        empty.empty_display_type, empty.use_empty_image_alpha = "IMAGE", True
        # Behind everything, so that it never cuts through the mesh.
        empty.empty_image_depth, empty.color[3] = "BACK", 0.6
    stored.image.data = image
    return stored.image


def remove(root: Object, view: str) -> None:
    if empty := planes.view_of(root, view).image:
        bpy.data.objects.remove(empty)
