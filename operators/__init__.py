"""Thin verbs: check, call, report."""

from . import draw, load, reconstruct, sheet, snap, upkeep

CLASSES = (*draw.CLASSES, *load.CLASSES, *sheet.CLASSES, *reconstruct.CLASSES, *snap.CLASSES, *upkeep.CLASSES)
