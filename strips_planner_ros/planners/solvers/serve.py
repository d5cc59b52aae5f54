"""The solver's process. It gets a task, and sends lines of trace and then its answer."""

import fcntl
import os
import sys
from importlib import import_module
from multiprocessing.connection import Connection


def main(module: str, descriptor: int) -> None:
    parent: Connection = Connection(descriptor)
    listing, megabytes = parent.recv()
    # The parent sends nothing more, so the next SIGIO means that it has died, and ends this too.
    fcntl.fcntl(descriptor, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_ASYNC)
    try:
        find_plan = import_module(f"{__package__}.{module}").find_plan
        parent.send(find_plan(listing, parent.send, megabytes))
    except MemoryError:
        parent.send(MemoryError())
    except BaseException as error:  # A panic in Rust is no ``Exception``.
        parent.send(ChildProcessError(f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
