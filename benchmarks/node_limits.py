"""Try each of the node's limits just below and far above, with a step running, under 4 GB.

    python -m benchmarks.node_limits

While the node copes, it is sent `stop`, and the time to the skill's cancel request is measured.
"""

import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from std_msgs.msg import Empty
from strips_planner_ros.srv import GetPlan

from benchmarks.limits import CAP, DOMAIN, LIMITS, PLAIN, PROBLEM
from strips_planner_ros.ros import qos
from strips_planner_ros.ros.isolation import isolated
from strips_planner_ros.ros.process import Process
from tests.ros import node_harness as harness


def long_update(peer, characters):
    return [peer.send("update_world", facts=["(open d1)".ljust(999)] * (characters // 1000))]


def many_facts(peer, count):
    peer.call("update_world", objects=[f"i{n} - item" for n in range(count // 9 + 1)])
    return [peer.send("update_world", facts=[f"(lies i{n // 9} r{n % 9})" for n in range(count)])]


def many_requests(peer, count):
    """A client with ROS's default depth would itself drop all but ten of the answers."""
    client = peer.create_client(GetPlan, "strips_planner/plan", qos_profile=qos.REQUESTS)
    peer.process.spin_until(lambda: False, 0.5)
    request = GetPlan.Request(goal=harness.HOPELESS_GOAL, time_limit=2.0)
    return [client.call_async(request) for _ in range(count)]


def large_task(peer, operators):
    parts = PLAIN | LIMITS["Ground operators"][2](operators)
    return [peer.send("plan", domain=DOMAIN.format(**parts), problem=PROBLEM.format(**parts))]


def flood(peer, facts_by_second):
    """For three seconds, in messages of 1,000 facts that are never the same."""
    started = time.monotonic()
    for sent in range(0, 3 * facts_by_second, 1000):
        peer.observe("(open d1)" * 999 + f"(= (charge rob) {sent})")
        time.sleep(max(0.0, started + sent / facts_by_second - time.monotonic()))
    return []


LOADS = {
    "Characters in a request": (7_900_000, 80_000_000, long_update),
    "Facts in an update": (149_000, 400_000, many_facts),
    "Waiting requests": (64, 900, many_requests),
    "Ground operators in a request": (4_000_000, 8_000_000_000, large_task),
    "Facts a second": (50_000, 5_000_000, flood),
}


def attempt(load, size):
    with isolated(), Process([]) as process, tempfile.TemporaryDirectory() as folder:
        with (log := Path(folder, "log")).open("w") as errors:
            journal = {"journal": str(Path(folder, "journal"))}
            planner = harness.start_planner(harness.ERRANDS | journal, stderr=errors)
        try:
            psutil.Process(planner.pid).rlimit(psutil.RLIMIT_AS, (CAP, CAP))
            peer = harness.Peer(process).connect(planner)
            skills = harness.MockSkills(peer)
            peer.call("update_world", **harness.LAMPS)
            peer.achieve("(at rob r8)")
            job, started = peer.job(skills, 1), time.monotonic()
            futures = load(peer, size)
            process.spin_until(lambda: False, 0.3)
            stopped = time.monotonic()
            peer.stops.publish(Empty())
            peer.wait(lambda: job.cancel_requested)
            delay = time.monotonic() - stopped
            job.end(harness.CANCELED)
            answers = Counter(peer.wait_for(future).reason[:50] or "done" for future in futures)
            seconds = time.monotonic() - started
            assert peer.believes("(at rob r0)")
            process.spin_until(lambda: False, 1.2)
            intake = {pair.key: pair.value for pair in peer.health["observations"].values}
        finally:
            harness.end_process(planner)
        assert "Traceback" not in log.read_text(), log.read_text()
    return f"{dict(answers) or intake} in {seconds:.1f} s; stop {1e3 * delay:.0f} ms"


def main():
    for name, (*sizes, load) in LOADS.items():
        results = (f"{size:,}: {attempt(load, size)}" for size in sizes)
        print(f"| {name} | {' | '.join(results)} |", flush=True)


if __name__ == "__main__":
    main()
