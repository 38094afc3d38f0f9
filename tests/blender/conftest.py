import bpy
import orthosketch
import pytest


@pytest.fixture(scope="session")
def addon():
    orthosketch.register()
    yield
    orthosketch.unregister()


@pytest.fixture
def blender(addon):
    """An empty file, with the add-on enabled."""
    bpy.ops.wm.read_homefile(use_empty=True)
