"""The one decorator that holds numba's defaults."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` on first use, release the GIL in it, and cache it on disk.

    numba does not notice edits to a callee in another file, so a kernel and the kernels it calls
    share a module.
    """
    if function is None:
        return partial(kernel, **options)
    compile_with = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_with(cache=True)(function)
    except RuntimeError:  # No cache folder is writable.
        return compile_with()(function)
