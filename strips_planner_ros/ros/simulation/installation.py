"""Finds Gazebo, and a Python that has its bindings."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from strips_planner_ros.ros.simulation.children import SimulationError

# Where `make gazebo` installs it.
OWN_PREFIX = Path(sys.prefix, "gazebo")
INSTALL = f"{sys.executable} -m {__package__}.install_gazebo"
RELAY = Path(__file__).with_name("relay.py")


class Gazebo(NamedTuple):
    program: str
    environment: dict[str, str]

    def relay(self) -> list[str] | None:
        """The command that runs ``relay.py``, if any Python here can."""
        folders: list[str | Path] = [
            Path(self.program).parent,
            *os.get_exec_path(),
            OWN_PREFIX / "bin",
        ]
        pythons = (shutil.which("python3", path=folder) for folder in folders)
        for python in dict.fromkeys(filter(None, pythons)):
            command = [python, str(RELAY)]
            check = subprocess.run([*command, "check"], env=self.environment, capture_output=True)
            if check.returncode == 0:
                return command
        return None


def find_gazebo() -> Gazebo:
    program = shutil.which("gz") or shutil.which("gz", path=OWN_PREFIX / "bin")
    if program is None:
        raise SimulationError(
            "Gazebo is not installed: there is no `gz` on the PATH. Install Gazebo Harmonic or "
            f"later, or run `{INSTALL}`. The built-in simulator needs none."
        )
    prefix, environment = Path(program).parents[1], dict(os.environ)
    # The ROS wheels put their own copies of libraries that Gazebo also uses on this path.
    folders = environment.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    environment["LD_LIBRARY_PATH"] = os.pathsep.join(
        folder for folder in folders if folder and not Path(folder).is_relative_to(sys.prefix)
    )
    if (prefix / "conda-meta").is_dir():  # what activating the environment would set
        environment["PATH"] = os.pathsep.join([str(prefix / "bin"), *os.get_exec_path()])
        environment["OGRE2_RESOURCE_PATH"] = str(prefix / "lib/OGRE-Next")
    return Gazebo(program, environment)
