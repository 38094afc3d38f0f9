"""Stories that test_zip.py plays in a bare Blender: `python bare.py STORY ZIP`."""

import importlib.util
import os
import shutil
import sys
import zipfile
from pathlib import Path

import bpy

ADDON = "bl_ext.user_default.orthosketch"
ops = bpy.ops.orthosketch


def module(name):
    return sys.modules[f"{ADDON}.{name}"]


def refusal(operator):
    try:
        operator()
    except RuntimeError as error:
        return str(error)
    raise AssertionError("The operator was not refused.")


def first_model():
    ops.load_example(example="CHAIR")
    ops.reconstruct()
    assert len(bpy.context.object.data.polygons) > 10_000
    ops.snap_to_contours(crease=-1)
    ops.load_sheet(filepath=str(Path(__file__).parents[2] / "examples/sheet.png"))
    bpy.context.scene.orthosketch.faces = 2000
    ops.reconstruct()
    assert len(bpy.context.object.data.polygons) <= 2000
    ops.self_check()
    assert "bundled model made" in module("scene.upkeep").state.report[-1]
    assert "torch" not in sys.modules

    weights = Path(module("addon").__file__).parent / "engine/network/weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:9999])
    assert "damaged or not an Orthosketch model: reinstall" in refusal(ops.reconstruct)
    module("scene.client").stop()
    shutil.rmtree(Path(importlib.util.find_spec("cv2").origin).parent)
    assert "cv2 is missing: reinstall" in refusal(ops.reconstruct)


def wrong_zip():
    assert "source zip: install the zip that is named for your platform" in refusal(ops.load_example)
    assert "source zip" in refusal(ops.self_check)


def _offer_torch(code):
    """Make a wheel whose torch is `code` the only one that pip can find."""
    with zipfile.ZipFile("torch-2.13.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("torch/__init__.py", f"__version__ = 'local'\n{code}")
        wheel.writestr("torch-2.13.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.13.0\n")
        wheel.writestr("torch-2.13.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("torch-2.13.0.dist-info/RECORD", "")


def gpu_support():
    os.environ |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(Path.cwd())}
    gpu, upkeep = module("scene.gpu"), module("scene.upkeep")
    gpu.BUILDS["linux"] = gpu.BUILDS["linux"][0], 0.001, 0.001
    assert "Online Access" in refusal(ops.install_gpu)
    bpy.context.preferences.system.use_online_access = True

    assert "check the connection" in refusal(ops.install_gpu)
    _offer_torch("def ones(*_, **__): raise RuntimeError('Found no NVIDIA driver')")
    assert "Found no NVIDIA driver" in refusal(ops.install_gpu)
    _offer_torch("import numpy\ndef ones(count, device): return numpy.ones(count)")
    upkeep.install(gpu.folder())
    process = upkeep.state.installation.process
    assert upkeep.state.installation.progress()[0].startswith("Downloading")
    ops.cancel_gpu()
    assert process.poll() is not None
    assert not list(gpu.folder().parent.iterdir())

    ops.install_gpu()
    upkeep.self_check()
    assert "torch local" in upkeep.state.report
    ops.remove_gpu()
    upkeep.self_check()
    assert "torch local" not in upkeep.state.report
    assert not list(gpu.folder().parent.iterdir())


if __name__ == "__main__":
    assert not any(importlib.util.find_spec(name) for name in ("torch", "scipy", "open3d", "cv2", "PIL"))
    bpy.ops.extensions.package_install_files(filepath=sys.argv[2], repo="user_default", enable_on_install=True)
    assert ADDON in bpy.context.preferences.addons
    try:
        globals()[sys.argv[1]]()
    finally:
        worker = module("scene.client")._worker
        bpy.ops.preferences.addon_disable(module=ADDON)
    assert worker.process.poll() is not None
