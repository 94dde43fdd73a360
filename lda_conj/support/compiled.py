"""The one way in which this package compiles a function."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

# numba's own annotations lack some of its options.
_njit: Any = numba.njit
_config: Any = numba.config


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` to run without the GIL, and cache the result on disk where a folder is writable.

    numba notices edits to the function's own file only, and would load unchecked code under NUMBA_BOUNDSCHECK.
    It names cache files after the function, so the name carries a digest of that setting and of the compiled
    sources in the same folder. A function made by a factory is also named after the values that it closes over.
    """
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    constants = [value for value in values if isinstance(value, int)]
    key = _sources(Path(inspect.getfile(function)).parent) + repr((_config.BOUNDSCHECK, constants))
    function.__qualname__ = f"{function.__name__}_{hashlib.sha256(key.encode()).hexdigest()[:12]}"
    compiled = _njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # No writable folder: compile in each process.
        compiled.enable_caching()
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile `function` as a piece of the kernels that call it."""
    return _njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


@cache
def _sources(folder: Path) -> str:
    texts = (path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.py")))
    return "".join(text for text in texts if "numba" in text or __name__ in text)
