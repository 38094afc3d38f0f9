"""Say what is wrong with an installation, and what to do about it. Needs none of the libraries that it judges."""

import importlib
import platform
import re
import sys
import time
from pathlib import Path

from .. import reconstruct
from ..data import OrthosketchError

ADDON = Path(__file__).parents[2]
#: What the engine imports, besides numpy.
LIBRARIES = ("torch", "scipy", "cv2", "skimage", "PIL", "safetensors")


def explain(error: ImportError | OSError) -> str:
    """A sentence for a library that would not load."""
    if needed := re.search(r"(\S+\.so[.\d]*): cannot open shared object", str(error)):
        return f"The system library {needed[1]} is missing: install it with your Linux's package manager."
    if "DLL" in str(error) or "WinError 126" in str(error):
        return "A system library is missing: install Microsoft's Visual C++ Redistributable and restart Blender."
    if not isinstance(error, ModuleNotFoundError):
        return f"A library does not load ({str(error).strip().partition(chr(10))[0]}): reinstall Orthosketch."
    if any((ADDON / "wheels").glob("*.whl")):
        return f"The library {error.name} is missing: reinstall the Orthosketch zip and restart Blender."
    return (
        f"The library {error.name} is missing, since this is Orthosketch's source zip: install the zip that is "
        f"named for your platform, or set Engine's Python to one that has the libraries ({sys.executable} does not)."
    )


def self_check(model: Path | None) -> tuple[bool, list[str]]:
    """Whether an example reconstructs, and the lines of a report."""
    lines = [platform.platform(), f"Python {platform.python_version()} at {sys.executable}"]
    try:
        for name in ("numpy", *LIBRARIES):
            lines.append(f"{name} {importlib.import_module(name).__version__}")
        start = time.perf_counter()
        mesh = reconstruct(ADDON / "examples/pig/front.png", ADDON / "examples/pig/side.png", model=model)
    except (ImportError, OSError) as error:
        return False, [*lines, explain(error)]
    except OrthosketchError as error:
        return False, [*lines, str(error)]
    seconds = time.perf_counter() - start
    lines.append(f"{model or 'The bundled model'} made {len(mesh.faces)} faces in {seconds:.1f} s on {mesh.device}.")
    return True, [*lines, *mesh.notes]
