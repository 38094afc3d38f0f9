"""The built zip in a bare Blender, and the messages of broken installations."""

import importlib.util
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from orthosketch.engine.worker.diagnosis import explain
from sources import REPOSITORY, write_source_zip


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, REPOSITORY / "wheels/build.py", "--output", folder]
    build = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    if "could not be downloaded" in build.stderr and not os.environ.get("CI"):
        pytest.skip(build.stderr.splitlines()[-1])
    assert build.returncode == 0, build.stderr
    (path,) = folder.glob("*.zip")
    return path


@pytest.fixture
def bare_blender(tmp_path):
    """Runs a function of tests/blender/bare.py on a Python that has only what Blender itself brings."""
    venv.create(tmp_path / "python", with_pip=False)
    (packages,) = (tmp_path / "python").glob("lib/*/site-packages")
    for name in ("bpy", "numpy", "pip"):
        folder = Path(importlib.util.find_spec(name).submodule_search_locations[0])
        for part in (folder, *folder.parent.glob(f"{name}.libs")):
            (packages / part.name).symlink_to(part)
    (tmp_path / "user é").mkdir()
    environment = {"HOME": str(tmp_path), "PATH": os.defpath, "BLENDER_USER_RESOURCES": str(tmp_path / "user é")}

    def run(story, archive):
        command = [tmp_path / "python/bin/python", "-P", REPOSITORY / "tests/blender/bare.py", story, archive]
        assert subprocess.run(command, env=environment, cwd=tmp_path).returncode == 0

    return run


@pytest.fixture
def source_zip(tmp_path):
    return write_source_zip(tmp_path / "source.zip")


@pytest.mark.timeout(900)
def test_the_zip_holds_only_the_add_on_and_works_in_a_bare_blender(built, bare_blender):
    names = zipfile.ZipFile(built).namelist()
    assert built.stat().st_size < 450e6
    assert not [name for name in names if name.startswith(("tests/", "training/", "docs/images", "wheels/numpy"))]
    assert "docs/model-card.md" in names, "The model's credits go where it goes."
    bare_blender("first_model", built)


def test_the_source_zip_says_what_to_do(source_zip, bare_blender):
    bare_blender("wrong_zip", source_zip)


def test_gpu_support_installs_fails_cancels_and_is_removed(source_zip, bare_blender):
    bare_blender("gpu_support", source_zip)


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (
            ImportError("libz.so.1: cannot open shared object file: No such file"),
            "library libz.so.1 is missing: install",
        ),
        (OSError("[WinError 126] Error loading c10.dll"), "Visual C++ Redistributable"),
        (ImportError("undefined symbol: x\nmore"), "(undefined symbol: x): reinstall"),
    ],
)
def test_a_library_that_does_not_load_gets_advice(error, advice):
    assert advice in explain(error)
