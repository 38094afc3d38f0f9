"""Draw the sidebar, the preferences and the viewport's guides, and nothing else."""

from . import overlay, preferences, sidebar

__all__ = ["CLASSES", "overlay"]
CLASSES = (*preferences.CLASSES, *sidebar.CLASSES)
