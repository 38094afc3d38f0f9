"""Build the extension's zips from the locks in this folder: `python wheels/build.py [--lock] [TARGET ...]`.

A target is a platform and a Python, such as windows-x64-3.13. The default is the one that runs this.
"""

import argparse
import hashlib
import importlib.util
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
#: Blender's name for each platform, and the wheel tags that run on it.
PLATFORMS = {
    "linux-x64": [f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1)] + ["manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
}
TARGETS = [f"{name}-{python}" for name in PLATFORMS for python in ("3.11", "3.13")]
#: Linux's CPU build of torch is not on PyPI.
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
#: Left out of the wheels: tests, and what only compiling against a library needs.
UNUSED_FOLDERS, UNUSED_SUFFIXES = ("/tests/", "torch/test/", "torch/include/", "cv2/data/haar"), (".lib", ".pyi")
MOST_MB = 450


def this_target() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    machine = {"x86_64": "x64", "amd64": "x64"}.get(platform.machine().lower(), platform.machine())
    return f"{system}-{machine}-{sys.version_info.major}.{sys.version_info.minor}"


def _download(target: str, requirements: Path, folder: Path) -> None:
    """pip checks each wheel against its hash, if the `requirements` have any."""
    name, python = target.rsplit("-", 1)
    pip = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "--only-binary=:all:", "-d", str(folder)]
    pip += ["--python-version", python, *(f"--platform={tag}" for tag in PLATFORMS[name]), "-r", str(requirements)]
    if subprocess.run(pip).returncode and (
        name != "linux-x64" or subprocess.run([*pip, "--extra-index-url", TORCH_INDEX]).returncode
    ):
        indexes = f"PyPI and {TORCH_INDEX}" if name == "linux-x64" else "PyPI"
        sys.exit(f"The wheels for {target} could not be downloaded; pip needs to reach {indexes}.")


def lock(target: str) -> None:
    """Write the target's lock from requirements.txt."""
    wanted = (HERE / "requirements.txt").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        requirements = Path(scratch, "requirements.txt")
        cpu = "+cpu" * target.startswith("linux")
        requirements.write_text("\n".join(line + cpu * line.startswith("torch==") for line in wanted.splitlines()))
        _download(target, requirements, Path(scratch))
        lines = [
            f"{'=='.join(w.name.split('-')[:2])} --hash=sha256:{_sha256(w)}\n"
            for w in sorted(Path(scratch).glob("*.whl"))
        ]
    (HERE / f"{target}.lock").write_text("".join(lines))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unused(name: str) -> bool:
    # scikit-image's lazy imports read its stubs, and torch checks that its memory manager is there.
    needed = name.startswith("skimage/") and name.endswith("__init__.pyi")
    program = name.startswith("torch/bin/") and "torch_shm_manager" not in name and not name.endswith(".dll")
    return program or any(part in name for part in UNUSED_FOLDERS) or (name.endswith(UNUSED_SUFFIXES) and not needed)


def _slimmed(wheel: Path) -> Path:
    """A copy of `wheel` without its unused files, which is kept for the next build."""
    slim = HERE / "slim" / wheel.name
    if not slim.exists() or slim.stat().st_mtime < Path(__file__).stat().st_mtime:
        slim.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(slim.with_suffix(".partial"), "w") as part:
            for member in (member for member in whole.infolist() if not _unused(member.filename)):
                content = whole.read(member)
                if member.filename.endswith(".dist-info/RECORD"):
                    content = b"".join(
                        row for row in content.splitlines(True) if not _unused(row.decode().split(",")[0])
                    )
                part.writestr(member, content)
        slim.with_suffix(".partial").replace(slim)
    return slim


def _wheels(target: str) -> list[Path]:
    """The wheels that the target's lock names, fetched into this folder unless they are here."""
    locked = HERE / f"{target}.lock"
    if not locked.exists():
        sys.exit(f"There is no lock for {target} yet: run `make lock TARGETS={target}`.")
    hashes = [line.rpartition(":")[2] for line in locked.read_text().splitlines()]
    here = {_sha256(wheel): wheel for wheel in HERE.glob("*.whl")}
    if not set(hashes) <= set(here):
        _download(target, locked, HERE)
        here = {_sha256(wheel): wheel for wheel in HERE.glob("*.whl")}
    return [here[digest] for digest in hashes]


def _extension_tool(*arguments: object) -> None:
    bpy = importlib.util.find_spec("bpy")
    if not bpy or not bpy.submodule_search_locations:
        sys.exit("Blender's extension tool comes with the bpy package: run `make setup`.")
    tool = next(Path(bpy.submodule_search_locations[0]).glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, tool, *map(str, arguments)], check=True)


def build(target: str, folder: Path) -> Path:
    """Build and validate the target's zip in `folder`."""
    name, python = target.rsplit("-", 1)
    wheels, manifest = [_slimmed(wheel) for wheel in _wheels(target)], (ROOT / "blender_manifest.toml").read_text()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"orthosketch-{tomllib.loads(manifest)['version']}-{name}-python{python}.zip"
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "wheels", "dist", "out", "build", "*.work"))
        (source / "wheels").mkdir()
        listed = [f"./wheels/{Path(shutil.copy(wheel, source / 'wheels')).name}" for wheel in wheels]
        (source / "blender_manifest.toml").write_text(
            f'platforms = ["{name}"]\nwheels = {json.dumps(listed)}\n{manifest}'
        )
        _extension_tool("build", "--source-dir", source, "--output-filepath", path)
    _extension_tool("validate", path)
    if path.stat().st_size > MOST_MB * 1e6:
        sys.exit(f"{path} is larger than {MOST_MB} MB.")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=[this_target()], help=f"of {', '.join(TARGETS)}; or all")
    parser.add_argument("--lock", action="store_true", help="write the locks instead of building")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="the folder for the zips")
    options = parser.parse_args()
    for target in TARGETS if options.targets == ["all"] else options.targets:
        if target not in TARGETS:
            parser.error(f"{target} is none of {', '.join(TARGETS)}")
        if options.lock:
            lock(target)
        else:
            build(target, options.output)


if __name__ == "__main__":
    main()
