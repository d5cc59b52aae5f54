"""The ``@kernel`` decorator, which runs a method's object code.

Loading object code needs llvmlite alone. Importing Numba and NumPy would take longer than
most plans, so only the compiler's process does.
"""

import ctypes
import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar

import llvmlite.binding as llvm

from strips_planner_ros.kernels import intrinsics
from strips_planner_ros.kernels.cache import object_code, target_machine
from strips_planner_ros.kernels.structs import C_TYPES

P = ParamSpec("P")
R = TypeVar("R")

#: The methods that Python may call, by the module that defines them.
KERNELS: defaultdict[str, list[Callable[..., Any]]] = defaultdict(list)

_engines: dict[str, Any] = {}
_loading = threading.Lock()


class StoppedError(Exception):
    """A kernel's callback told it to stop."""


_FAILURES = {
    intrinsics.STOPPED: StoppedError,
    intrinsics.OUT_OF_MEMORY: MemoryError,
    intrinsics.OUT_OF_BOUNDS: IndexError,
}


def kernel(method: Callable[P, R]) -> Callable[P, R]:
    """Make a struct's method run compiled, without the GIL, with everything that it calls."""
    KERNELS[method.__module__].append(method)
    *parameters, returned = method.__annotations__.values()
    result_type = C_TYPES.get(returned, ctypes.c_int64)

    @functools.cache
    def machine_code() -> Any:
        load([method.__module__])
        address = _engines[method.__module__].get_function_address(method.__qualname__)
        arguments = [C_TYPES.get(kind) or ctypes.POINTER(kind) for kind in parameters]
        # Numba's convention: a place for the result, one for an exception, then the arguments.
        hidden = [ctypes.c_void_p] * 3
        return ctypes.CFUNCTYPE(ctypes.c_int32, *hidden, *arguments)(address)

    @functools.wraps(method)
    def call(self: Any, *arguments: Any) -> Any:
        result, exception = result_type(), ctypes.c_void_p()
        places = map(ctypes.byref, (result, exception, self))
        code = machine_code()(*places, *arguments)
        if code > 0:
            raise _FAILURES.get(code, RuntimeError)(method.__qualname__)
        return None if returned is None else result.value

    return call  # type: ignore[return-value]


def load(modules: Iterable[str], on_compile: Callable[[], None] | None = None) -> None:
    """Load the kernels of these modules, compiling those that the cache lacks."""
    with _loading:
        wanted = [module for module in modules if module not in _engines]
        for module, code in object_code(wanted, on_compile).items():
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _engines[module] = engine
