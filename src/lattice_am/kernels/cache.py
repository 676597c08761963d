"""Compile a kernel once, and keep its machine code on disk under the digest of its content.

Each file holds one kernel for one signature and is written atomically, so processes can share the
folder without an index or a lock.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.compiler_lock import global_compiler_lock

from lattice_am.kernels.forking import protect_forks
from lattice_am.kernels.scalars import JIT_OPTIONS
from lattice_am.kernels.snapshot import digest, snapshot

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_OPTIONS = {"nogil": True, **JIT_OPTIONS}
_loaded: dict[tuple[str, tuple[Any, ...]], Callable[..., Any]] = {}

protect_forks()


def cache_directory() -> Path:
    """Return the folder of compiled kernels: under `NUMBA_CACHE_DIR`, or the user's cache.

    It may be deleted at any time; kernels are then compiled again as they are needed.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    return Path(root, "lattice_am")


def compile_kernel(
    kernel: Callable[..., Any], examples: Sequence[Any], outputs: int = 1
) -> Callable[..., Any]:
    """Return `kernel` compiled for arguments like `examples`; it releases the GIL.

    Arrays are C-contiguous, and only the first `outputs` of them may be written. A kernel cannot
    allocate: it is handed its scratch space.
    """
    signature = tuple(_type_of(value, index < outputs) for index, value in enumerate(examples))
    function = snapshot(kernel)
    key = digest(function), signature
    with global_compiler_lock:
        if key not in _loaded:
            with _jit_enabled():
                _loaded[key] = _load_or_compile(function, signature)
        return _loaded[key]


class Kernels(dict[tuple[Any, ...], Callable[..., Any]]):
    """Kernels that compile when first called, and are then found without taking a digest.

    A key is a loop, the operators to make it with (or `None` if it is a kernel already), its number
    of outputs, and then whatever is needed to tell the types of its arguments.
    """

    def __missing__(self, key: tuple[Any, ...]) -> Callable[..., Any]:
        loop, operators, outputs, *_ = key

        def first_call(*arguments: Any) -> None:
            kernel = loop if operators is None else loop(*operators)
            self[key] = compile_kernel(kernel, arguments, outputs)
            self[key](*arguments)

        return first_call


_by_dtypes = Kernels()


def run_kernel(kernel: Callable[..., Any], *arguments: Any, outputs: int = 1) -> None:
    """Call a kernel, compiled on first use. Only its arrays' dtypes may differ between calls."""
    dtypes = [getattr(argument, "dtype", None) for argument in arguments]
    _by_dtypes[kernel, None, outputs, *dtypes](*arguments)


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """Compile even under `NUMBA_DISABLE_JIT`, which people set to debug code of their own.

    As plain Python a kernel would take hours on images, and round and overflow differently.
    """
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = disabled


def _type_of(value: Any, writable: bool) -> Any:
    if isinstance(value, np.ndarray):
        return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "C", not writable)
    return numba.typeof(value)


def _load_or_compile(
    function: Callable[..., Any], signature: tuple[Any, ...]
) -> Callable[..., Any]:
    dispatcher = numba.njit(function, **_OPTIONS)
    # Reading and writing rest on Numba's internals, and on a folder that may be closed. Whatever
    # goes wrong in them costs only a compilation.
    with contextlib.suppress(Exception):
        _read(dispatcher, _path_of(dispatcher, signature))
    if not dispatcher.signatures:
        dispatcher.compile(signature)
        with contextlib.suppress(Exception):
            _write(dispatcher.overloads[signature], _path_of(dispatcher, signature))
    dispatcher.disable_compile()
    compiled: Callable[..., Any] = dispatcher
    return compiled


def _path_of(dispatcher: Any, signature: tuple[Any, ...]) -> Path:
    identity = (
        digest(dispatcher.py_func),
        str(signature),
        _OPTIONS,
        (sys.version_info[:2], numba.__version__, np.__version__),
        (numba.config.BOUNDSCHECK, int(numba.config.OPT)),
        dispatcher.targetctx.codegen().magic_tuple(),
    )
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
    return cache_directory() / f"{dispatcher.py_func.__name__}-{name}.kernel"


def _read(dispatcher: Any, path: Path) -> None:
    content = path.read_bytes()
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    if checksum == hashlib.sha256(payload).digest():
        rebuild = numba.core.compiler.CompileResult._rebuild
        dispatcher.add_overload(rebuild(dispatcher.targetctx, *pickle.loads(payload)))


def _write(result: Any, path: Path) -> None:
    # Code that holds an address of this process is of no use to the next.
    if result.library.has_dynamic_globals:
        return
    payload = numba.core.serialize.dumps(result._reduce())
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        draft.replace(path)
