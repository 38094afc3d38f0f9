"""Install a CUDA build of torch into the extension's user folder. It counts only once it has run on the GPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy

from ..engine.data import OrthosketchError
from . import preferences

#: pip's arguments, and the gigabytes to download and on disk. PyPI's Linux torch is the CUDA build.
BUILDS = {
    "linux": (["torch===2.13.0"], 3.0, 5.5),
    "win32": (["torch==2.13.0", "--index-url", "https://download.pytorch.org/whl/cu130"], 2.0, 4.0),
}
TRIAL = "import torch; torch.ones(1, device='cuda').sum().item()"


def folder() -> Path | None:
    """Where the build goes, or None where there can be none. Each Python version has its own."""
    if sys.platform not in BUILDS or not preferences.ADDON.startswith("bl_ext."):
        return None
    return Path(bpy.utils.extension_path_user(preferences.ADDON), f"cuda-{sys.implementation.cache_tag}")


def installed() -> Path | None:
    """The folder of a finished installation."""
    path = folder()
    return path if path and path.is_dir() else None


class Installation:
    """pip and then a trial, as child processes that `poll` moves along."""

    def __init__(self, target: Path) -> None:
        arguments, self.download_gb, disk_gb = BUILDS[sys.platform]
        self.target, self.scratch = target, target.with_name("partial")
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)
        if shutil.disk_usage(self.scratch).free < (self.download_gb + disk_gb) * 1e9:
            self.scratch.rmdir()
            raise OrthosketchError(f"GPU support needs {self.download_gb + disk_gb:.0f} GB free in {target.parent}.")
        self.packages, self.trying = self.scratch / "packages", False
        pip = ["-m", "pip", "install", "--no-cache-dir", "--no-input", "--disable-pip-version-check", "--no-compile"]
        self._start([*pip, "--only-binary=:all:", "--target", str(self.packages), *arguments])

    def _start(self, arguments: list[str]) -> None:
        # The system's temporary folder is often too small, and ours shows the progress.
        places = {"TMPDIR": str(self.scratch), "PYTHONPATH": str(self.packages)}
        with (self.scratch / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                env={name: value for name, value in os.environ.items() if name != "PYTHONHOME"} | places,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def progress(self) -> tuple[str, float]:
        """What is happening, and the share that is done."""
        if self.trying:
            return "Trying the GPU", 0.95
        try:
            if any(self.scratch.glob("pip-target-*/*")):
                return "Unpacking", 0.85
            fetched_gb = sum(wheel.stat().st_size for wheel in self.scratch.glob("pip-unpack-*/*.whl")) / 1e9
        except OSError:  # pip has just tidied up.
            return "Unpacking", 0.85
        return f"Downloading, {fetched_gb:.1f} GB so far", 0.8 * min(fetched_gb / self.download_gb, 1)

    def poll(self) -> bool:
        """Whether it has finished. Raises OrthosketchError, and leaves nothing behind, if it failed."""
        if self.process.poll() is None:
            return False
        if self.process.returncode:
            lines = (self.scratch / "log").read_text(errors="replace").strip().splitlines() or ["no message"]
            self.cancel()
            advice = "update the NVIDIA driver" if self.trying else "check the connection"
            raise OrthosketchError(f"GPU support was not installed ({lines[-1]}): {advice}. The CPU still works.")
        if not self.trying:
            self.trying = True
            self._start(["-c", TRIAL])
            return False
        self.packages.rename(self.target)
        self.cancel()
        return True

    def cancel(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)


def remove() -> None:
    """Delete the build. It is renamed first, so that half of one is never taken for a whole."""
    if path := installed():
        scratch = path.with_name("partial")
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.rmtree(path.rename(scratch), ignore_errors=True)
