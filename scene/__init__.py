"""Blender data to arrays and back, and the client of the engine's worker."""
