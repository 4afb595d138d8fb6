"""The one decorator that holds numba's defaults."""

import itertools
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

log = logging.getLogger(__name__)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` on first use, release the GIL in it, and cache it on disk.

    numba does not notice edits to a callee in another file: touch its callers' files too.
    """
    if function is None:
        return partial(kernel, **options)
    # No kernel is called through a C pointer, and that wrapper takes time to compile.
    defaults: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**defaults | options)(function)
    if dispatcher is not function:  # They are the same under NUMBA_DISABLE_JIT.
        with suppress(RuntimeError):  # No cache folder is writable.
            dispatcher._cache = _QuickCache(function)
            lock = Path(dispatcher.stats.cache_path, f"{function.__module__}.lock")
            dispatcher.compile = partial(_compile_alone, dispatcher.compile, lock)
    return dispatcher


class _QuickCache(FunctionCache):
    """Loads machine code without first importing the whole compiler, and SciPy with it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compile_alone(compile_for: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """While one process compiles, the others wait and then find its work in the cache."""
    with global_compiler_lock, FileLock(lock, is_singleton=True):
        return compile_for(signature)


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].__module__.startswith("distgraph."):
            log.warning("Compiling kernels for this machine, just once")

    def on_end(self, ended: event.Event) -> None:
        pass


_records = itertools.count()
log.addFilter(lambda _: next(_records) == 0)  # Of all kernels and workers, the first is heard.
event.register("numba:compile", _Announcer())
