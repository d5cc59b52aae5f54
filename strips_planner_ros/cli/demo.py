"""Run a whole mission over ROS 2 in a simulator. The world is disturbed on the way.

The exit code is 0 only if the simulator's own state satisfies the goal.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from strips_planner_ros.cli.arguments import add_json, output_file, positive_number
from strips_planner_ros.cli.console import Exit, show, show_json, tell
from strips_planner_ros.cli.extras import require_pillow, require_ros
from strips_planner_ros.model.errors import Source, refusal
from strips_planner_ros.model.options import Options
from strips_planner_ros.pddl.reader import parse_domain, parse_problem, read_source
from strips_planner_ros.pddl.report import harmless
from strips_planner_ros.planners.registry import PLANNERS, check_fit
from strips_planner_ros.ros.simulation.children import SimulationError
from strips_planner_ros.ros.simulation.system import SIMULATORS, System
from strips_planner_ros.sim.fleet.hall import DOMAIN, Hall
from strips_planner_ros.sim.judge import Judge
from strips_planner_ros.sim.scenario import SCENARIOS, load_scenario
from strips_planner_ros.sim.story import Line

EXAMPLE = "strips-planner demo shakey --seed 7 --faults --record mission.gif"

# Gazebo does not wait for the controllers, so it may not run far ahead of real time.
SPEEDS = {"builtin": 50.0, "gazebo": 2.0}
FLEET = "fleet"
ANIMATIONS = (".gif", ".png", ".webp")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scenario",
        nargs="?",
        choices=(*SCENARIOS, FLEET),
        default="shakey",
        metavar="SCENARIO",
        help=f"{', '.join(SCENARIOS)}, {FLEET} (default: %(default)s)",
    )
    add("--sim", choices=SIMULATORS, default="builtin", help="(default: %(default)s)")
    add("--seed", type=_seed, metavar="N", help="vary the start, the goal and the disturbances")
    add("--faults", action="store_true", help="add faults of skills and sensors")
    add(
        "--record",
        type=output_file(ANIMATIONS),
        metavar="FILE",
        help=f"save as {', '.join(ANIMATIONS)}",
    )
    add("--world", type=Path, metavar="FILE", help="a world file of your own")
    add("--goal", default="", metavar="PDDL", help="a goal of your own")
    add("--planner", choices=PLANNERS, default="forward", help="(default: %(default)s)")
    add("--speed", type=positive_number, metavar="X", help="at most X times real time")
    add("--window", action="store_true", help="open Gazebo's window")
    add("--calm", action="store_true", help="do not disturb the world")
    add("--no-replanning", action="store_true", help="let the mission fail when its plan breaks")
    add_json(parser)


def run(arguments: argparse.Namespace) -> Exit:
    if arguments.scenario != FLEET:
        scenario = load_scenario(arguments.scenario, arguments.world, arguments.seed)
        problem = Judge(scenario, arguments.goal).problem  # Refuses a bad goal.
    elif arguments.sim != "builtin" or any(
        getattr(arguments, name) for name in ("record", "world", "goal", "speed")
    ):
        raise refusal("the fleet takes none of --sim gazebo, --record, --world, --goal and --speed")
    else:
        problem = parse_problem(
            Source("hall", Hall(0).problem()), parse_domain(read_source(DOMAIN))
        )
    check_fit(problem, Options(planner=arguments.planner))
    if arguments.window and arguments.sim != "gazebo":
        raise refusal("only Gazebo has a window", "add --sim gazebo")
    if arguments.record:
        require_pillow()
    require_ros()
    from strips_planner_ros.ros.fleet.demo import run_fleet
    from strips_planner_ros.ros.simulation.demo import run_demo

    system = _system(arguments)
    runner = (
        run_fleet if arguments.scenario == FLEET else partial(run_demo, record=arguments.record)
    )
    try:
        report = runner(system, _teller(arguments.json))
    except SimulationError as error:
        tell(f"error: {error}")
        if any(system.folder.glob("*.log")):
            tell(f"The nodes' logs are in {system.folder}")
        if arguments.json:
            show_json({"success": False, "reason": str(error)})
        return Exit.FAILED
    success = report.achieved and report.satisfied
    if arguments.json:
        story = [line._asdict() for line in report.story.lines]
        summary = {"success": success, "journal": str(system.journal)}
        show_json({**summary, **report._asdict(), "story": story})
    else:
        show("The mission succeeded." if success else f"The mission failed. {report.reason}")
    tell(f"To see its journal as a page: strips-planner report {system.journal} -o report.html")
    return Exit.SUCCESS if success else Exit.FAILED


def _system(arguments: argparse.Namespace) -> System:
    return System(
        arguments.scenario,
        Path(tempfile.mkdtemp(prefix="strips-planner-demo-")),
        simulator=arguments.sim,
        world=arguments.world,
        seed=arguments.seed,
        goal=arguments.goal,
        speed=arguments.speed or SPEEDS[arguments.sim],
        disturb=not arguments.calm,
        faults=arguments.faults,
        headless=not arguments.window,
        camera=arguments.sim == "gazebo" and arguments.record is not None,
        settings={"replanning": not arguments.no_replanning, "planner": arguments.planner},
    )


def _teller(as_json: bool) -> Callable[[Line], None]:
    """With ``--json``, standard output is kept for the JSON."""
    stream = sys.stderr if as_json else sys.stdout
    return lambda line: print(harmless(str(line)), file=stream, flush=True)


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**63):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^63")
    return int(text)
