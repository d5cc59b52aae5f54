"""Runs a solver in a process of its own, since only that can be stopped at any moment."""

import signal
import sys
from multiprocessing import Pipe
from subprocess import DEVNULL, Popen, TimeoutExpired

from strips_planner_ros.kernels.cache import child_environment
from strips_planner_ros.model.budget import BudgetSpentError
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.planners.forward.attempts import shorten
from strips_planner_ros.planners.ground_view import GroundView
from strips_planner_ros.planners.planner import Ending, Request

_POLL = 0.005
_DYING_SECONDS = 1.0
_SHORTENING = 20_000_000


def run_solver(module: str, request: Request, is_cheapest: bool = False) -> Ending:
    """The module's ``find_plan`` returns a plan, True for a proof that there is none, or False."""
    import psutil

    budget, trace = request.monitor.budget, request.options.trace
    ours, theirs = Pipe()
    command = [sys.executable, "-P", "-m", f"{__package__}.serve", module, str(theirs.fileno())]
    with theirs:
        child = Popen(
            command,
            stdin=DEVNULL,
            stdout=DEVNULL,
            env=child_environment(),
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    try:
        process = psutil.Process(child.pid)
        ours.send((GroundView(request, with_mutexes=True).listing, budget.memory_limit))
        while True:
            budget.check(process.memory_info().rss)
            if ours.poll(_POLL):
                if not isinstance(answer := ours.recv(), str):
                    break
                if trace:
                    trace(answer)
    except (EOFError, ConnectionError, psutil.Error):
        answer = _cause_of_death(child)
    finally:
        child.kill()
        child.wait()
        ours.close()
    if isinstance(answer, MemoryError):
        raise answer
    if isinstance(answer, ChildProcessError):
        reason = f"the solver of '{request.options.planner}' failed: {answer}"
        raise BudgetSpentError(Status.GAVE_UP, reason)
    if isinstance(answer, bool):
        return Ending.PROVED if answer else Ending.FINISHED
    if not is_cheapest:
        answer = shorten(answer, request.task, request.monitor, _SHORTENING)[0]
    request.report(answer)
    return Ending.PROVED if is_cheapest else Ending.FINISHED


def _cause_of_death(child: Popen[bytes]) -> Exception:
    try:
        code = child.wait(_DYING_SECONDS)
    except TimeoutExpired:
        return ChildProcessError("it closed its connection")
    # Solvers abort when they are refused memory, and the system kills one that takes too much.
    if -code in (signal.SIGABRT, signal.SIGKILL):
        return MemoryError()
    return ChildProcessError(signal.strsignal(-code) if code < 0 else f"exit code {code}")
