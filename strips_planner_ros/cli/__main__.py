import sys

from strips_planner_ros.cli.main import program

sys.exit(program())
