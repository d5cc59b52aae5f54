"""Make solvable tasks unsolvable by removing one initial fact, and see what `explain` proposes.

python benchmarks/explanations.py SUITE...
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from strips_planner_ros import api
from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.formulas import Atom, conjuncts
from strips_planner_ros.model.problem import changed
from strips_planner_ros.pddl.reader import parse_changes

DOMAINS, TASKS_BY_DOMAIN, LIMIT = 10, 10, 5.0


def broken(tasks: list[list[Path]], chance: random.Random) -> Iterator[tuple[api.Problem, Atom]]:
    problems = [p for p in (api.load(*files) for files in tasks) if api.solve(p, 1).plan]
    cases = [(problem, fact) for problem in problems for fact in sorted(problem.facts)]
    for problem, fact in chance.sample(cases, len(cases)):
        poorer = replace(problem, facts=problem.facts - {fact})
        if api.solve(poorer, 0.3).status == "unsolvable":
            yield poorer, fact


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    by_domain = defaultdict(list)
    for suite in arguments.suites:
        for line in (suite / "tasks.tsv").read_text().splitlines():
            files = [suite / name for name in line.split("\t")]
            by_domain[files[1].parent].append(files)
    chance, times, right = random.Random(arguments.seed), [], 0
    for folder in chance.sample(list(by_domain), DOMAINS):
        for problem, fact in islice(broken(by_domain[folder], chance), TASKS_BY_DOMAIN):
            started = time.monotonic()
            found = api.explain(problem, LIMIT)
            times.append(time.monotonic() - started)
            changes = parse_changes(Source("changes", " ".join(found.changes)), problem)
            is_fair = len(changes) == 1 and changes[0] not in {*conjuncts(problem.goal)} - {fact}
            if is_fair and times[-1] <= LIMIT and api.solve(changed(problem, changes), 30).plan:
                right += 1
            else:
                print(f"{folder.name}, {problem.name} without {fact}: {found.changes}", flush=True)
    print(f"{right} of {len(times)} right; median {sorted(times)[len(times) // 2]:.2f} s")


if __name__ == "__main__":
    main()
