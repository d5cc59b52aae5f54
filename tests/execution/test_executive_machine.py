"""Whatever happens, in whatever order, the executive keeps its promises."""

import itertools

from executive_rig import Rig, corridor, workshop
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from strips_planner_ros.execution.commands import Dispatch, GoalEnded, RequestPlan, Result
from strips_planner_ros.execution.events import (
    Deactivated,
    Ending,
    GoalCancelled,
    GoalRequested,
    Now,
    Paused,
    Restarted,
    Resumed,
    RobotChanged,
    SkillLost,
    StepAccepted,
    StepEnded,
    StepProgressed,
    Stopped,
    Tick,
)
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.model.substitution import substitute
from strips_planner_ros.validation.semantics import bind

PICKS = st.integers(0, 99)


def chosen(items, pick):
    items = list(items)
    return items[pick % len(items)]


class Audited(Rig):
    """Checks each command against what it has itself seen go in and come out."""

    def __init__(self, problem):
        super().__init__(problem)
        self.is_held = False
        self.goal_texts = {}
        self.accepts = False

    def send(self, event):
        if isinstance(event, Stopped | Paused | Resumed):
            self.is_held = not isinstance(event, Resumed)
        if isinstance(event, Restarted):
            self.is_held |= self.goal_texts.keys() != self.results.keys()
        # What is believed once the event is taken in, by an executive that starts nothing.
        self.witness = Executive(self.problem, self.settings, self.executive.snapshot())
        self.witness.step(Paused(), self.now)
        if not isinstance(event, Resumed):
            self.witness.step(event, self.now)
        return super().send(event)

    def note(self, command):
        if isinstance(command, Dispatch):
            assert not self.is_held, "a step started after a stop or a pause"
            assert command.step.name not in self.moving, "a step runs twice at once"
            assert command.execution_id not in {d.execution_id for d in self.of(Dispatch)[:-2]}
            robot = command.step.arguments[0]
            assert not any(robot in name for name in self.moving), "a robot has two steps"
            action = self.problem.domain.actions[command.step.action]
            for condition in (action.precondition, action.invariant):
                ground = substitute(condition, bind(action, command.step))
                assert self.witness.query(str(ground)).truth is True, f"{ground} is not believed"
        if isinstance(command, GoalEnded) and command.result is Result.ACHIEVED:
            goal = self.witness.situation(self.goal_texts[command.goal_id]).problem.goal
            assert self.witness.query(str(goal)).truth is True
        super().note(command)


class Courier(RuleBasedStateMachine):
    problem = corridor(2, "(at a r0) (at b r1)", bypass=2, robots="ann bob")
    goals = ("(at a r2)", "(and (at a r1) (at b r0))", "(and (in ann r2) (in bob r1))", "(alarm)")
    facts = ("(open d1)", "(open d2)", "(at a r0)", "(at a r1)", "(holding ann a)", "(in ann r1)")
    numbers = ()
    spare = "b - box"

    def __init__(self):
        super().__init__()
        self.rig = Audited(self.problem)
        self.ids = itertools.count()
        self.request_goal(0, 0.0)

    def is_running(self):
        return bool(self.rig.running)

    def change(self, pick, truth):
        fact = chosen(self.facts + self.numbers, pick)
        return fact if truth or fact in self.numbers else f"(not {fact})"

    @rule(pick=PICKS, wait=st.sampled_from([0.0, 20.0]))
    def request_goal(self, pick, wait):
        goal_id = f"goal{next(self.ids)}"
        self.rig.goal_texts[goal_id] = chosen(self.goals, pick)
        self.rig.send(GoalRequested(goal_id, self.rig.goal_texts[goal_id], wait))

    @rule(pick=PICKS)
    def cancel_goal(self, pick):
        self.rig.send(GoalCancelled(chosen(self.rig.goal_texts, pick)))

    @rule(at_once=st.booleans())
    def set_planner_pace(self, at_once):
        self.rig.plans_at_once = at_once

    @precondition(lambda self: self.rig.of(RequestPlan))
    @rule(age=st.integers(1, 2))
    def answer_a_request_however_old(self, age):
        request = self.rig.of(RequestPlan)[-age:][0]
        self.rig.requests = [other for other in self.rig.requests if other != request]
        self.rig.send(self.rig.replanner.answer(request))

    @precondition(is_running)
    @rule(pick=PICKS, event=st.sampled_from([StepAccepted, StepProgressed, SkillLost]))
    def hear_of_a_skill(self, pick, event):
        self.rig.send(event(chosen(self.rig.running, pick)))

    @precondition(is_running)
    @rule(pick=PICKS)
    def succeed(self, pick):
        self.end_a_step(pick, Ending.SUCCEEDED)

    @precondition(lambda self: self.rig.of(Dispatch))
    @rule(pick=PICKS, ending=st.sampled_from(Ending))
    def end_a_step(self, pick, ending):
        execution_id = chosen(self.rig.running or [self.rig.of(Dispatch)[-1].execution_id], pick)
        self.rig.running.pop(execution_id, None)
        self.rig.send(StepEnded(execution_id, ending))

    @rule(pick=PICKS, truth=st.booleans(), age=st.sampled_from([None, 0.0, 0.5, -9.0]))
    def observe(self, pick, truth, age):
        stamp = 0.0 if age is None else max(self.rig.now.ros - age, 0.0)
        self.rig.see(self.change(pick, truth), stamp=stamp, lifetime=4.0 * (pick % 3 == 0))

    @rule(pick=PICKS, truth=st.sampled_from([True, False, None]))
    def update(self, pick, truth):
        if truth is None:
            self.rig.tell(unknown_facts=(chosen(self.facts, pick),))
        else:
            self.rig.tell(self.change(pick, truth))

    @rule(is_there=st.booleans())
    def add_or_remove_an_object(self, is_there):
        change = {"objects": (self.spare,)} if is_there else {"removed_objects": (self.spare[0],)}
        self.rig.tell(**change)

    @rule(event=st.sampled_from([Stopped(), Paused(), Deactivated(), RobotChanged("bob", False)]))
    def interrupt(self, event):
        self.rig.send(event)

    @rule()
    def resume(self):
        """Whoever resumes has made sure that the steps given up for lost have halted."""
        known = self.rig.executive.snapshot()["state"]["executions"]
        self.rig.running = {
            key: self.rig.running[key] for key, _ in known if key in self.rig.running
        }
        self.rig.send(Resumed())

    @rule(seconds=st.sampled_from([0.1, 1.0, 4.0, 20.0, 130.0]), rate=st.sampled_from([1.0, 0.0]))
    def let_time_pass(self, seconds, rate):
        self.rig.wait(seconds, rate)

    @rule()
    def jump_back(self):
        self.rig.now = Now(self.rig.now.ros / 2, self.rig.now.steady)
        self.rig.send(Tick())

    @rule()
    def restart(self):
        self.rig.restart()

    @invariant()
    def at_most_one_goal_is_open_unless_motion_is_halting(self):
        still_open = self.rig.goal_texts.keys() - self.rig.results.keys()
        assert self.rig.executive.moving or still_open <= {self.rig.executive.goal_id}

    def teardown(self):
        """Left alone with skills that work, every goal comes to its one result."""
        rig = self.rig
        rig.plans_at_once, rig.has_twin = True, False
        for _ in range(200):
            if rig.goal_texts.keys() == rig.results.keys():
                return
            self.resume()
            rig.end() if rig.running else rig.wait(30)
        raise AssertionError("a goal never ended")


class Workshop(Courier):
    problem = workshop("(at 40 (not (lit))) (at 60 (lit))")
    goals = (
        "(and (welded p) (welded q))",
        "(and (inspected p) (welded p) (dark))",
        "(and (inspected p) (inspected q) (within 30 (welded p)))",
        "(and (welded p) (always (lit)))",
    )
    facts = ("(lit)", "(loose p)", "(welded p)", "(inspected p)")
    numbers = ("(= (gas) 1)", "(= (gas) 9)")
    spare = "q - part"


QUICK = settings(
    max_examples=60,
    stateful_step_count=30,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # Shrinking a failure takes minutes.
    suppress_health_check=list(HealthCheck),
)
TestCourier, TestWorkshop = Courier.TestCase, Workshop.TestCase
TestCourier.settings = TestWorkshop.settings = QUICK
