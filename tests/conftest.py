import bpy
import orthosketch
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, print_blob=True)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def addon():
    orthosketch.register()
    yield
    orthosketch.unregister()


@pytest.fixture
def blender(addon):
    """An empty file, with the add-on enabled."""
    bpy.ops.wm.read_homefile(use_empty=True)
