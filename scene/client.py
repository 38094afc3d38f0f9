"""Run jobs in a warm child process, so that a native crash cannot take unsaved work with it.

Nothing here blocks unless asked to, and there are no threads, which Blender does not support.
"""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from ..engine.data import STARTING, OrthosketchError
from ..engine.worker import diagnosis, messages
from . import gpu, preferences

LAUNCHER = Path(messages.__file__).with_name("launch.py")
#: Without these, glibc hands each large array back to the system and faults the next one in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_ARENA_MAX": "2"}
POLL_SECONDS = 0.005


def _environment(python: str) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    if python == sys.executable:
        # A child of Blender's Python does not see the extension's wheels by itself.
        specs = (importlib.util.find_spec(name) for name in ("numpy", *diagnosis.LIBRARIES))
        folders = {str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin}
        cuda = [str(path)] if (path := gpu.installed()) else []
        environment["PYTHONPATH"] = os.pathsep.join([*cuda, *(folder for folder in sys.path if folder in folders)])
    return KEEP_MEMORY | {"PYTORCH_ENABLE_MPS_FALLBACK": "1"} | environment


class Worker:
    """One child process and its folder of messages."""

    def __init__(self, python: str) -> None:
        self.python, self.jobs = python, 0
        self.folder = Path(tempfile.mkdtemp(prefix="orthosketch-"))
        try:
            self.process = subprocess.Popen(
                [python, "-P", str(LAUNCHER), str(self.folder)],
                stdin=subprocess.PIPE,
                bufsize=0,
                env=_environment(python),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            shutil.rmtree(self.folder)
            raise OrthosketchError(
                f"The engine's Python, {python}, cannot be started ({error.strerror}); check the preferences."
            ) from None

    def tell(self, verb: str, number: int) -> None:
        assert self.process.stdin
        # The job notices a dead worker when it next looks for its reply.
        with contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(f"{verb} {number}\n".encode())

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class Job:
    """A call of `engine.worker.jobs.run` for the job `name`, which starts at once."""

    def __init__(self, name: str, /, **arguments: Any) -> None:
        self.worker = start()
        self.worker.jobs += 1
        self.number, self._stage = self.worker.jobs, STARTING
        messages.write(self._file("request"), {"job": name, "model": preferences.model(), **arguments})
        self.worker.tell("run", self.number)

    def _file(self, kind: str) -> Path:
        return self.worker.folder / f"{self.number}.{kind}"

    def stage(self) -> str:
        """The latest of STAGES that the worker has reported."""
        with contextlib.suppress(OSError):
            self._stage = self._file("progress").read_text() or self._stage
        return self._stage

    def done(self) -> bool:
        return self._file("reply").exists() or self.worker.process.poll() is not None

    def result(self) -> Any:
        """Wait for the job. Raises OrthosketchError if it failed."""
        while not self.done():
            time.sleep(POLL_SECONDS)
        if not self._file("reply").exists():
            raise OrthosketchError(
                f"The engine stopped unexpectedly (exit code {self.worker.process.returncode}); "
                "your scene is unchanged, and the next click restarts it."
            )
        reply = messages.take(self._file("reply"))
        if "error" in reply:
            raise OrthosketchError(reply["error"])
        return reply["result"]

    def cancel(self) -> None:
        self.worker.tell("cancel", self.number)
        self._file("reply").unlink(missing_ok=True)


_worker: Worker | None = None


def start() -> Worker:
    """The running worker. A dead one, or one on another Python than the preferences name, is replaced."""
    global _worker
    python = preferences.python()
    if _worker is None or _worker.process.poll() is not None or _worker.python != python:
        stop()
        _worker = Worker(python)
        Job("warm_up")
    return _worker


def stop() -> None:
    global _worker
    if _worker:
        _worker.stop()
    _worker = None
