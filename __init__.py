"""Orthosketch: front, side and top sketches in, a mesh out. Importing this package needs no bpy."""


def register() -> None:
    """What enabling the add-on does."""
    from . import addon

    addon.register()


def unregister() -> None:
    """What disabling the add-on does."""
    from . import addon

    addon.unregister()
