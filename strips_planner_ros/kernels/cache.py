"""The object code of kernels: read from the cache, or else compiled in other processes."""

import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from strips_planner_ros.kernels import intrinsics

PACKAGE = "strips_planner_ros"

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (strips_planner_ros\.\w+\.[\w.]+) import", re.MULTILINE)
_DIGEST_SIZE = hashlib.sha256().digest_size


def object_code(modules: Iterable[str], on_compile: Callable[[], None] | None) -> dict[str, bytes]:
    """Raises ``ChildProcessError`` if the compiler fails."""
    files = {module: _cache_file(module) for module in modules}
    codes = {module: _read(file) for module, file in files.items()}
    if missing := [module for module, code in codes.items() if not code]:
        if on_compile:
            on_compile()
        for module, code in _compile(missing).items():
            codes[module] = code
            _write(files[module], code)
    return codes


def target_machine() -> Any:
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


@functools.cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@functools.cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """The digest of a module's text, and the modules of ours that it imports."""
    text = (_ROOT / f"{module.replace('.', '/')}.py").read_bytes()
    return hashlib.sha256(text).digest(), [name.decode() for name in _IMPORT.findall(text)]


def _cache_file(module: str) -> Path:
    """The name changes with the processor and with every source that goes into the code."""
    setting = (_processor(), llvmlite.__version__, os.environ.get("NUMBA_BOUNDSCHECK"))
    key = hashlib.sha256(repr(setting).encode())
    sources = [module, f"{PACKAGE}.kernels.compiler", intrinsics.__name__]
    for source in sources:
        digest, imported = _source(source)
        key.update(digest)
        sources += [name for name in imported if name not in sources]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / PACKAGE
    return folder / f"{module.removeprefix(PACKAGE + '.')}-{key.hexdigest()[:32]}"


def _seal(file: Path, code: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + code).digest()


def _read(file: Path) -> bytes:
    """Empty if the file is absent or damaged."""
    with suppress(OSError):
        content = file.read_bytes()
        if content[:_DIGEST_SIZE] == _seal(file, content[_DIGEST_SIZE:]):
            return content[_DIGEST_SIZE:]
    return b""


def _write(file: Path, code: bytes) -> None:
    """A cache that cannot be written only costs the next process a compilation."""
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = file.with_name(f"{file.name}.{os.getpid()}")
        draft.write_bytes(_seal(file, code) + code)
        draft.replace(file)


def child_environment() -> dict[str, str]:
    """One in which a new Python imports what this one does."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(_ROOT), *filter(None, sys.path)])}


def _compile(modules: list[str]) -> dict[str, bytes]:
    import subprocess
    import tempfile
    from concurrent.futures import ThreadPoolExecutor

    environment = child_environment() | {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0"}
    with tempfile.TemporaryDirectory() as folder:

        def run(share: list[str]) -> None:
            command = [sys.executable, "-P", "-m", f"{PACKAGE}.kernels.compiler", folder, *share]
            ended = subprocess.run(
                command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
            )
            if ended.returncode:
                # Numba's messages span lines, so all that follows the last frame is kept.
                said = re.split(
                    r"(?m)^  File .*\n(?:    .*\n)*", ended.stderr.decode(errors="replace")
                )
                cause = said[-1].strip() or f"the compiler ended with code {ended.returncode}"
                raise ChildProcessError(f"cannot compile the planner's kernels: {cause}")

        # Neighbours by name share most of their code, which each process translates once.
        names, middle = sorted(modules), len(modules) // 2
        with ThreadPoolExecutor() as pool:
            list(pool.map(run, filter(None, (names[:middle], names[middle:]))))
        return {module: Path(folder, module).read_bytes() for module in modules}
