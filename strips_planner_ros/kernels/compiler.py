"""Compiles the kernels of some modules to object code, as a process of its own.

Usage: ``python -m strips_planner_ros.kernels.compiler FOLDER MODULE...``. Numba only translates
here; LLVM then optimises each module's kernels once, as a whole.
"""

import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import llvmlite.binding as llvm
import numba
from numba import types
from numba.extending import register_jitable

from strips_planner_ros.kernels import intrinsics
from strips_planner_ros.kernels.cache import PACKAGE, target_machine
from strips_planner_ros.kernels.library import KERNELS
from strips_planner_ros.kernels.lowering import OPTIONS, SCALARS, numba_type
from strips_planner_ros.kernels.structs import Struct


def _register_structs_and_functions() -> None:
    """Numba compiles only those that a kernel reaches."""
    for name, module in list(sys.modules.items()):
        if name.startswith(PACKAGE) and module is not intrinsics:
            for _, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == name:
                    register_jitable(**OPTIONS)(function)
            for _, cls in inspect.getmembers(module, inspect.isclass):
                if issubclass(cls, Struct):
                    numba_type(cls)


def _translate(method: Callable[..., Any]) -> Any:
    hints = get_type_hints(method)
    owner = getattr(sys.modules[method.__module__], method.__qualname__.partition(".")[0])
    result = SCALARS.get(hints.pop("return"), types.none)
    signature = result(*map(numba_type, (owner, *hints.values())))
    (compiled,) = numba.njit(signature, **OPTIONS)(method).overloads.values()
    code = llvm.parse_assembly(compiled.library.get_llvm_str())
    code.get_function(compiled.fndesc.llvm_func_name).name = method.__qualname__
    return code


def _object_code(methods: list[Callable[..., Any]]) -> bytes:
    code, *others = map(_translate, methods)
    for other in others:
        code.link_in(other)
    exported = {method.__qualname__ for method in methods}
    for symbol in (*code.functions, *code.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "external" if symbol.name in exported else "internal"
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = False  # Most loops here are short, and unrolling only bloats them.
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(code, passes)
    return bytes(machine.emit_object(code))


def main(folder: str, *modules: str) -> None:
    for module in modules:
        importlib.import_module(module)
    _register_structs_and_functions()
    for module in modules:
        Path(folder, module).write_bytes(_object_code(KERNELS[module]))


if __name__ == "__main__":
    main(*sys.argv[1:])
