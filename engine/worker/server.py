"""The worker's loop. Job numbers arrive on standard input, and the worker ends when that closes."""

import os
import queue
import shutil
import threading
import traceback
from pathlib import Path
from typing import Any

from ..data import READING, OrthosketchError
from . import diagnosis, messages


class Cancelled(Exception):
    """Blender no longer wants the job's result."""


def _listen(folder: Path, waiting: queue.Queue[str], cancelled: set[str]) -> None:
    # A private handle on the pipe: on Windows a blocked read of standard input stalls the loading of DLLs.
    with os.fdopen(os.dup(0)) as orders:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for line in orders:
            verb, number = line.split()
            (cancelled.add if verb == "cancel" else waiting.put)(number)
    # Blender has gone, perhaps by a crash, so do not even finish the job at hand.
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _answer(folder: Path, number: str, cancelled: set[str]) -> dict[str, Any]:
    def progress(stage: str) -> None:
        if number in cancelled:
            raise Cancelled
        (folder / f"{number}.progress").write_text(stage)

    try:
        request = messages.take(folder / f"{number}.request")
        progress(READING)
        if request["job"] == "self_check":
            return {"result": diagnosis.self_check(request["model"])}
        from . import jobs

        return {"result": jobs.run(progress=progress, **request)}
    except Cancelled:
        return {}
    except OrthosketchError as error:
        return {"error": str(error)}
    except ImportError as error:
        return {"error": diagnosis.explain(error)}
    except Exception as error:
        # torch opens its own libraries, and fails with an OSError.
        if isinstance(error, OSError) and ("shared object" in str(error) or ".dll" in str(error)):
            return {"error": diagnosis.explain(error)}
        traceback.print_exc()
        return {"error": f"The engine failed with {type(error).__name__}: {str(error).partition(chr(10))[0]}."}


def serve(folder: Path) -> None:
    """Answer jobs in the order in which they come."""
    waiting: queue.Queue[str] = queue.Queue()
    cancelled: set[str] = set()
    threading.Thread(target=_listen, args=(folder, waiting, cancelled), daemon=True).start()
    while True:
        number = waiting.get()
        reply = _answer(folder, number, cancelled)
        (folder / f"{number}.progress").unlink(missing_ok=True)
        if number not in cancelled:
            messages.write(folder / f"{number}.reply", reply)
        cancelled.discard(number)
