"""Shapes, line drawings, training and evaluation. Not part of the Blender extension."""
