"""How the engine's code is compiled, and where the result is kept.

Compiled code allocates nothing and counts no references: Python owns every array, and grows them
between calls. Counting references would cost more than the sampling does.
"""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parent
_compiling = threading.Lock()


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function into its callers. Python cannot call it."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)


def view(function: Callable[..., Any]) -> Callable[..., Any]:
    """`inline` for a function that gives a slice, which numba lets only a pasted one return."""
    return numba.njit(inline="always", **_OPTIONS)(function)


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer, word = cgutils.voidptr_t, ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, nearest_cache, of_data = word(0), word(3), word(1)
        target = builder.inttoptr(args[0], pointer)
        builder.call(function, [target, for_reading, nearest_cache, of_data])

    return numba.void(numba.uintp), generate


@inline
def prefetch(array: Any, index: int) -> None:
    """Ask the processor to load an item that will soon be needed. It changes no result."""
    _prefetch(array.ctypes.data + np.uintp(index * array.itemsize))  # type: ignore[call-arg]


class Kernel:
    """A compiled function that Python calls, always with the same types. It releases the GIL."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *args: Any) -> Any:
        if self._compiled is None:
            # LLVM is deaf to Ctrl-C, or swallows it, so it gets a thread of its own.
            result: Future[Callable[..., Any]] = Future()
            threading.Thread(target=self._compile, args=(args, result), daemon=True).start()
            self._compiled = result.result()
        # This is the entry point itself. Numba's check of the types outlasts a short sweep.
        return self._compiled(*args)

    def _compile(self, args: tuple[Any, ...], result: Future[Callable[..., Any]]) -> None:
        try:
            with _compiling:
                self._compiled = self._compiled or self._build(tuple(map(numba.typeof, args)))
            result.set_result(self._compiled)
        except Exception as error:
            result.set_exception(error)

    def _build(self, types: tuple[Any, ...]) -> Callable[..., Any]:
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(self._function)
        folder = cache_folder()
        if folder is not None:
            config: Any = numba.config
            theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder)
            try:
                dispatcher.enable_caching()
            finally:
                config.CACHE_DIR = theirs
        try:
            return dispatcher.compile(types)
        except OSError:
            # The cache could not be read or written, as on a full disk.
            if not dispatcher.overloads:
                dispatcher = numba.njit(nogil=True, **_OPTIONS)(self._function)
            return dispatcher.compile(types)


def folder_name(package: Path) -> str:
    """A name for the cache that depends on all of the engine's source.

    Numba checks only the file of the outermost function, and after an upgrade would go on running
    old code from the others.
    """
    source = b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))
    return f"streamseg-{hashlib.sha256(source).hexdigest()[:16]}"


_FOLDER = folder_name(_PACKAGE)


def cache_folder() -> Path | None:
    """A writable folder for the compiled code, or None if there is none."""
    for place in _cache_places():
        with suppress(OSError):
            (place / _FOLDER).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=place / _FOLDER).close()
            return place / _FOLDER
    return None


def _cache_places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield _PACKAGE / "__pycache__"
    with suppress(RuntimeError):  # no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "numba"
    if hasattr(os, "getuid"):
        with suppress(OSError):
            # Loading the cache runs it, so in a shared folder it must be ours alone.
            private = Path(tempfile.gettempdir()) / f"streamseg-{os.getuid()}"
            private.mkdir(mode=0o700, exist_ok=True)
            status = private.lstat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o077:
                yield private
