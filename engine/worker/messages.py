"""Messages between Blender and the worker: files of JSON and arrays, never pickles.

The two may run different Pythons and numpys, and know this package by different names. A job numbered n has
the files `n.request`, `n.progress` and `n.reply` in a folder that Blender owns.
"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import data
from ..frame import Array


def _flatten(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, np.ndarray | bytes):
        arrays.append(np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value)
        return {"bytes" if isinstance(value, bytes) else "array": len(arrays) - 1}
    if isinstance(value, Path):
        return {"path": str(value)}
    if is_dataclass(value):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"data": [type(value).__name__, _flatten(members, arrays)]}
    if isinstance(value, dict):
        return {"dict": {key: _flatten(item, arrays) for key, item in value.items()}}
    if not isinstance(value, list | tuple):
        return value
    if len(value) > 1 and all(isinstance(item, np.ndarray) and item.shape[1:] == (2,) for item in value):
        # Thousands of strokes travel as one array.
        ends = np.cumsum([len(item) for item in value])[:-1]
        return {"strokes": _flatten([np.concatenate(value), ends], arrays)}
    return {"tuple": [_flatten(item, arrays) for item in value]}


def _restore(value: Any, arrays: Any) -> Any:
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    match kind:
        case "array":
            return arrays[f"arr_{content}"]
        case "bytes":
            return arrays[f"arr_{content}"].tobytes()
        case "path":
            return Path(content)
        case "data":
            return getattr(data, content[0])(**_restore(content[1], arrays))
        case "dict":
            return {key: _restore(item, arrays) for key, item in content.items()}
        case "strokes":
            return tuple(np.split(*_restore(content, arrays)))
    return tuple(_restore(item, arrays) for item in content)


def write(path: Path, message: dict[str, Any]) -> None:
    """Write `message`. The file appears only once it is whole."""
    arrays: list[Array] = []
    text = json.dumps(_flatten(message, arrays))
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        np.savez(file, *arrays, text=np.frombuffer(text.encode(), np.uint8))
    partial.replace(path)


def take(path: Path) -> dict[str, Any]:
    """Read a message and delete its file. Lists come back as tuples."""
    with np.load(path, allow_pickle=False) as arrays:
        message = _restore(json.loads(arrays["text"].tobytes()), arrays)
    path.unlink()
    return message
