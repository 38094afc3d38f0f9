"""The package as pip installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys

from sources import REPOSITORY

SCRIPT = """
import bpy, orthosketch
assert "installed" in orthosketch.__file__
orthosketch.register()
bpy.ops.orthosketch.load_example(example="PIG")
bpy.ops.orthosketch.reconstruct()
bpy.ops.orthosketch.snap_to_contours()
assert len(bpy.context.object.data.polygons) > 10_000
"""


def test_an_installed_copy_holds_all_code_and_works(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        REPOSITORY, source, ignore=shutil.ignore_patterns(".*", "out", "dist", "wheels", "build", "*.egg-info")
    )
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", target, source], check=True)
    shutil.rmtree(source)
    for folder in ("benchmark", "cli", "engine", "operators", "panels", "scene", "training"):
        for path in (REPOSITORY / folder).rglob("*.py"):
            assert (target / "orthosketch" / path.relative_to(REPOSITORY)).exists()
    environment = os.environ | {"PYTHONPATH": str(target)}
    assert subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment).returncode == 0
