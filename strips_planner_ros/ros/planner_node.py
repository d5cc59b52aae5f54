"""The lifecycle node ``strips_planner``, and its program."""

import gc
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from strips_planner_ros.execution.commands import Command
from strips_planner_ros.execution.events import Deactivated
from strips_planner_ros.execution.journal_format import Header, JournalError
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.execution.views import Health, Level
from strips_planner_ros.model.errors import ModelError, Source
from strips_planner_ros.pddl.reader import parse_domain, parse_problem, read_source
from strips_planner_ros.pddl.report import harmless
from strips_planner_ros.planners.engine import warm_up
from strips_planner_ros.ros.achieve_server import AchieveServer
from strips_planner_ros.ros.announcer import Announcer
from strips_planner_ros.ros.control_services import ControlServices
from strips_planner_ros.ros.conversions import reason_of
from strips_planner_ros.ros.driver import Driver
from strips_planner_ros.ros.explain_service import ExplainService
from strips_planner_ros.ros.limits import checked_planner
from strips_planner_ros.ros.parameters import (
    PARAMETERS,
    NodeSettings,
    checked,
    declare_parameters,
    read_settings,
)
from strips_planner_ros.ros.plan_services import PlanServices
from strips_planner_ros.ros.process import STEADY_CLOCK, Process
from strips_planner_ros.ros.recorder import Recorder
from strips_planner_ros.ros.worker import Mailbox, UnavailableError, Worker
from strips_planner_ros.ros.world_services import WorldServices

_DIAGNOSTICS_PERIOD = 1.0
# How long the executor may have to wait for the interpreter while a worker runs Python.
_SWITCH_INTERVAL = 0.0002
_BAD_INPUT = 2


class PlannerNode(LifecycleNode):
    """Configured, it keeps the world and answers questions. Only when active does it take goals.

    ``failure`` says why the last configuration failed.
    """

    def __init__(self, name: str = "strips_planner", **options: Any) -> None:
        super().__init__(name, **options)
        self.failure = ""
        self._settings: Settings | None = None
        self._driver: Driver | None = None
        self._active = False
        declare_parameters(self)
        self._warn_of_misspelt_parameters()
        self.add_on_set_parameters_callback(self._check_parameters)

        self._mailbox = Mailbox(self)
        self._worker = Worker("planning", self, self._mailbox)
        self._clerk = Worker("clerk", self, self._mailbox)
        self._scribe = Worker("scribe", self, self._mailbox)
        self._announcer = Announcer(self, self._scribe)
        self._inbox = inbox = WorldServices(self, self._mailbox, self.driver).inbox
        self._control = ControlServices(self, self._mailbox, inbox, self.driver)
        PlanServices(self, inbox, self.driver, self.settings, self._worker, self._clerk)
        explainer = ExplainService(self, self.driver, self.settings, self._worker)
        self._goals = AchieveServer(self, inbox, self._active_driver, explainer.complete)
        self.create_timer(_DIAGNOSTICS_PERIOD, self._show_health, clock=STEADY_CLOCK)

        if checked("autostart", self.get_parameter("autostart").value):
            self.trigger_configure()
            if not self.failure:
                self.trigger_activate()

    def settings(self) -> Settings:
        if self._settings is None:
            raise UnavailableError("the node is not configured")
        return self._settings

    def driver(self) -> Driver:
        self.settings()
        if self._driver is None:
            raise UnavailableError("the node has no world: its 'domain' parameter is not set")
        return self._driver

    def on_configure(self, _state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._configure()
        except (ModelError, JournalError, ValueError) as error:
            self.failure = reason_of(error)
        except Exception:
            # rclpy would swallow it without a word.
            self.failure = traceback.format_exc()
        else:
            self.failure = ""
            return TransitionCallbackReturn.SUCCESS
        self.get_logger().error(harmless(f"Cannot configure:\n{self.failure}"))
        self._clean_up()
        return TransitionCallbackReturn.FAILURE

    def on_activate(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self._active = True
        if self._driver and self._driver.executive.goal_id:
            self.get_logger().warning("A goal was restored. It waits for ~/resume or ~/cancel")
        self.get_logger().info("Ready")
        self._show_health()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self._deactivate(Deactivated())
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _state: LifecycleState) -> TransitionCallbackReturn:
        if not self.has_halted():
            self.get_logger().error("Cannot clean up until the skills confirm that they halted")
            return TransitionCallbackReturn.FAILURE
        self._clean_up()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self.halt()
        if self.has_halted():
            self._clean_up()
        return TransitionCallbackReturn.SUCCESS

    def halt(self) -> None:
        self._deactivate(Deactivated("the node is shutting down"))

    def has_halted(self) -> bool:
        return self._driver is None or not self._driver.executive.moving

    def destroy_node(self) -> None:
        self._worker.close()
        self._clerk.close()
        self._scribe.close()
        self._clean_up()
        super().destroy_node()

    def _configure(self) -> None:
        node_settings, settings = read_settings(self, NodeSettings), read_settings(self, Settings)
        settings = replace(settings, planner=checked_planner(settings.planner))
        if node_settings.halt_time and settings.cancel_timeout < (wait := node_settings.lease + 2):
            raise ValueError(f"with this halt_time, cancel_timeout must be at least {wait:g}")
        warm_up(lambda: self.get_logger().info("Compiling the planner's kernels, once"))
        if node_settings.domain:
            self._load_world(node_settings, settings)
        elif node_settings.problem:
            raise ValueError("the 'problem' parameter is set, but 'domain' is not")
        else:
            self.get_logger().warning("No 'domain' is set: only tasks sent as text are answered")
        self._settings = settings
        if self._driver:
            self._driver.start()
            self._control.repeat_unheard_stop()

    def _load_world(self, node_settings: NodeSettings, settings: Settings) -> None:
        domain_source = read_source(node_settings.domain)
        domain = parse_domain(domain_source)
        if node_settings.problem:
            problem_source = read_source(node_settings.problem)
        else:
            empty = f"(define (problem world) (:domain {domain.name}) (:init) (:goal (and)))"
            problem_source = Source("problem", empty)
        problem = parse_problem(problem_source, domain)
        node_settings.check_routes(problem)
        header = Header(self.get_fully_qualified_name(), domain_source.text, problem_source.text)
        recorder = Recorder(self, self._mailbox, header, problem, node_settings, settings)
        if recorder.recovery.damaged:
            self.get_logger().error(harmless(recorder.recovery.news))
        elif recorder.recovery.news:
            self.get_logger().info(harmless(recorder.recovery.news))
        self._driver = Driver(
            self,
            recorder,
            node_settings,
            settings,
            self._worker,
            self._mailbox,
            self._inbox,
            self._announcer,
            self._on_commands,
        )

    def _deactivate(self, event: Deactivated) -> None:
        self._active = False
        if self._driver:
            self._driver.tell(event)

    def _clean_up(self) -> None:
        if self._driver:
            self._driver.close()
        self._goals.abandon("the node was cleaned up")
        self._driver = self._settings = None

    def _active_driver(self) -> Driver:
        driver = self.driver()
        if not self._active:
            raise UnavailableError("the node is not active")
        return driver

    def _on_commands(self, commands: Sequence[Command]) -> None:
        if self._driver:
            self._goals.follow(commands, self._driver.executive, self._announcer.latest_news)

    def _show_health(self) -> None:
        if self._active:
            entries = [Health("lifecycle", Level.OK, "active")]
        elif self.failure:
            entries = [Health("lifecycle", Level.ERROR, self.failure)]
        else:
            entries = [Health("lifecycle", Level.WARN, "not active")]
        if self._driver:
            entries += (*self._driver.health(), self._inbox.health())
        self._announcer.show_health(entries)

    def _check_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name in PARAMETERS:
                    checked(parameter.name, parameter.value)
                    if self._settings:
                        raise ValueError(f"{parameter.name} is read at configure: clean up first")
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _warn_of_misspelt_parameters(self) -> None:
        """Only a warning, since a file's wildcard section may be meant for other nodes too."""
        for name in self._parameter_overrides:
            if not self.has_parameter(name) and not name.startswith("qos_overrides."):
                likely = "".join(
                    f"; did you mean '{n}'?" for n in get_close_matches(name, PARAMETERS, 1)
                )
                self.get_logger().warning(harmless(f"Ignoring the parameter '{name}'{likely}"))


def main(arguments: Sequence[str] | None = None) -> int:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    with Process(arguments) as process:
        gc.disable()
        try:
            node = process.add(PlannerNode())
        except (ParameterException, ValueError) as error:
            print(f"strips_planner: error: {harmless(str(error))}", file=sys.stderr)
            return _BAD_INPUT
        if node.failure:
            return _BAD_INPUT
        # Collections would otherwise walk the first world, which slows the start and stalls a stop.
        gc.freeze()
        gc.enable()
        process.spin()
    return 0


if __name__ == "__main__":
    sys.exit(main())
