"""Start the worker from this very copy of the package, whatever its folder is called: `python launch.py FOLDER`."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("orthosketch", Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    importlib.import_module(".engine.worker.server", spec.name).serve(Path(sys.argv[1]))
