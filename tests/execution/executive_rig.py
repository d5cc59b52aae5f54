"""An executive on a bench: scripted time, skills and sensors, and the real planner.

Every event is also given to a twin that is restored from a JSON snapshot just before it, and must
decide the same. So each test is a test of snapshots and of replay too.
"""

import json
from dataclasses import replace

from strips_planner_ros.execution.codec import decode, encode
from strips_planner_ros.execution.commands import (
    CancelPlanning,
    CancelStep,
    Dispatch,
    GoalEnded,
    LearnPlan,
    Notice,
    RequestPlan,
)
from strips_planner_ros.execution.events import (
    Ending,
    GoalRequested,
    Now,
    Observed,
    PlanningEnded,
    Restarted,
    StepAccepted,
    StepEnded,
    Tick,
    Updated,
)
from strips_planner_ros.execution.executive import Executive
from strips_planner_ros.execution.replanner import Replanner
from strips_planner_ros.execution.settings import Settings
from strips_planner_ros.model.errors import Source
from strips_planner_ros.model.outcome import Status
from strips_planner_ros.pddl.reader import parse_domain, parse_plan, parse_problem

COURIER = """
(define (domain courier)
  (:requirements :strips :typing)
  (:types robot room door box)
  (:predicates (in ?r - robot ?x - room) (joins ?d - door ?x ?y - room) (open ?d - door)
               (at ?b - box ?x - room) (holding ?r - robot ?b - box) (empty ?r - robot) (alarm))
  (:action move :parameters (?r - robot ?d - door ?x ?y - room)
    :precondition (and (in ?r ?x) (joins ?d ?x ?y) (open ?d))
    :effect (and (not (in ?r ?x)) (in ?r ?y)))
  (:action pick :parameters (?r - robot ?b - box ?x - room)
    :precondition (and (in ?r ?x) (at ?b ?x) (empty ?r))
    :effect (and (not (at ?b ?x)) (not (empty ?r)) (holding ?r ?b)))
  (:action drop :parameters (?r - robot ?b - box ?x - room)
    :precondition (and (in ?r ?x) (holding ?r ?b))
    :effect (and (at ?b ?x) (empty ?r) (not (holding ?r ?b)))))
"""
WORKSHOP = """
(define (domain workshop)
  (:requirements :typing :durative-actions :numeric-fluents)
  (:types robot part)
  (:predicates (idle ?r - robot) (lit) (dark) (clamped ?p - part) (loose ?p - part)
               (welded ?p - part) (inspected ?p - part))
  (:functions (gas))
  (:durative-action weld :parameters (?r - robot ?p - part) :duration (= ?duration 10)
    :condition (and (at start (idle ?r)) (at start (loose ?p)) (at start (>= (gas) 2)))
    :effect (and (at start (not (idle ?r))) (at start (not (loose ?p))) (at start (clamped ?p))
                 (at end (idle ?r)) (at end (welded ?p)) (at end (decrease (gas) 2))))
  (:durative-action inspect :parameters (?r - robot ?p - part) :duration (= ?duration 5)
    :condition (and (at start (idle ?r)) (over all (lit)))
    :effect (and (at start (not (idle ?r))) (at end (idle ?r)) (at end (inspected ?p))))
  (:durative-action darken :parameters (?r - robot) :duration (= ?duration 1)
    :condition (at start (idle ?r))
    :effect (and (at start (not (idle ?r))) (at end (idle ?r))
                 (at end (not (lit))) (at end (dark)))))
"""


def load(domain, objects, init, rest="(:goal (and))"):
    domain = parse_domain(Source("domain", domain))
    head = f"(define (problem p) (:domain {domain.name})"
    text = f"{head} (:objects {objects}) (:init {init}) {rest})"
    return parse_problem(Source("problem", text), domain)


def corridor(length=3, init="", bypass=None, robots="rob", rest="(:goal (and))"):
    """Rooms r0 to r<length>; door d<n> leads to room r<n>. A bypass goes round one by `side`."""
    doors = [(f"d{n}", f"r{n - 1}", f"r{n}") for n in range(1, length + 1)]
    if bypass:
        doors += ("in", f"r{bypass - 1}", "side"), ("out", "side", f"r{bypass}")
    rooms = " ".join(f"r{n}" for n in range(length + 1))
    names = " ".join(door for door, _, _ in doors)
    facts = " ".join(f"(joins {d} {x} {y}) (joins {d} {y} {x}) (open {d})" for d, x, y in doors)
    facts += "".join(f" (in {robot} r0) (empty {robot})" for robot in robots.split())
    objects = f"{robots} - robot {rooms} side - room {names} - door a b - box"
    return load(COURIER, objects, f"{facts} {init}", rest)


def workshop(init="", rest="(:goal (and))"):
    init += " (idle ann) (idle bob) (lit) (loose p) (loose q) (= (gas) 5)"
    return load(WORKSHOP, "ann bob - robot p q - part", init, rest)


def through_json(data):
    return json.loads(json.dumps(data))


class Rig:
    """Plans are answered, and steps accepted, at once unless that is switched off."""

    def __init__(self, problem, *, twin=True, ros=100.0, **settings):
        self.problem, self.settings = problem, Settings(**settings)
        self.executive = Executive(problem, self.settings)
        self.replanner = Replanner(self.settings)
        self.now = Now(ros, 5000.0)
        self.plans_at_once = self.accepts = True
        self.has_twin = twin
        self.log, self.requests, self.running, self.results = [], [], {}, {}
        self.goals = 0

    def send(self, event):
        if self.has_twin:
            saved = through_json(self.executive.snapshot())
            twin = Executive(self.problem, self.settings, saved)
            echoed = twin.step(decode(through_json(encode(event))), self.now)
        commands = self.executive.step(event, self.now)
        if self.has_twin:
            assert [decode(through_json(encode(command))) for command in echoed] == commands
        self.log += commands
        for command in commands:
            self.note(command)
        for command in commands:
            if isinstance(command, Dispatch) and self.accepts:
                self.send(StepAccepted(command.execution_id))
        if self.plans_at_once and self.requests:
            self.plan()
        return commands

    def note(self, command):
        match command:
            case Dispatch():
                self.running[command.execution_id] = command.step.name
            case RequestPlan():
                self.requests.append(command)
            case CancelPlanning():
                self.requests = [r for r in self.requests if r.request_id != command.request_id]
            case LearnPlan():
                self.replanner.learn(command)
            case GoalEnded():
                assert command.goal_id not in self.results
                self.results[command.goal_id] = command

    def plan(self, text=None):
        """Answer the open request: with the plan in `text`, or else from the planner."""
        request = self.requests.pop()
        if text is None:
            return self.send(self.replanner.answer(request))
        steps = parse_plan(Source("plan", text), request.situation.problem).steps
        return self.send(PlanningEnded(request.request_id, Status.SOLVED, steps, searches=1))

    def achieve(self, goal, plan=None, **options):
        self.goals += 1
        was, self.plans_at_once = self.plans_at_once, self.plans_at_once and plan is None
        self.send(GoalRequested(f"g{self.goals}", goal, **options))
        self.plans_at_once = was
        if plan is not None:
            self.plan(plan)
        return self

    def see(self, *facts, source="camera", **fields):
        return self.send(Observed(facts, source=source, **fields))

    def tell(self, *facts, **fields):
        return self.send(Updated(facts, **fields))

    def end(self, ending=Ending.SUCCEEDED, step=None, message=""):
        """End the running step of this name, or the one that started first."""
        found = next(key for key, name in self.running.items() if step in (None, name))
        del self.running[found]
        return self.send(StepEnded(found, ending, message))

    def finish(self):
        """Let every step succeed, for as long as steps come."""
        while self.running:
            self.end()
        return self.result

    def wait(self, seconds, rate=1.0):
        """Let steady time pass, and ROS time at `rate`, with a tick at each deadline."""
        until = self.now.steady + seconds
        while True:
            deadline = self.executive.next_deadline()
            by_ros = (deadline.ros - self.now.ros) / rate if rate else seconds + 1
            gap = max(min(by_ros, deadline.steady - self.now.steady), 0.0)
            is_due = self.now.steady + gap <= until + 1e-9
            gap = gap if is_due else max(until - self.now.steady, 0.0)
            self.now = Now(self.now.ros + gap * rate, self.now.steady + gap)
            if not is_due:
                return
            self.send(Tick())
            assert self.executive.next_deadline() != deadline, "a tick must meet its deadline"

    def stream(self, seconds, *facts, rate=10, **fields):
        for _ in range(round(seconds * rate)):
            self.see(*facts, stamp=self.now.ros, **fields)
            self.wait(1 / rate)

    def restart(self, **settings):
        saved = through_json(self.executive.snapshot())
        self.settings = replace(self.settings, **settings)
        self.executive = Executive(self.problem, self.settings, saved)
        self.replanner, self.requests, self.running = Replanner(self.settings), [], {}
        self.now = Now(self.now.ros + 30.0, 7.0)
        return self.send(Restarted())

    def of(self, kind):
        return [command for command in self.log if isinstance(command, kind)]

    def notices(self, topic):
        return [notice for notice in self.of(Notice) if notice.topic == topic]

    def truth(self, formula):
        return self.executive.query(formula).truth

    @property
    def moving(self):
        return list(self.running.values())

    @property
    def dispatched(self):
        return [dispatch.step.name for dispatch in self.of(Dispatch)]

    @property
    def cancelled(self):
        names = {dispatch.execution_id: dispatch.step.name for dispatch in self.of(Dispatch)}
        return [names[cancel.execution_id] for cancel in self.of(CancelStep)]

    @property
    def ended(self):
        return self.results.get(f"g{self.goals}")

    @property
    def result(self):
        return self.ended and self.ended.result

    @property
    def steps(self):
        return [step.name for step in self.executive.plan_view().steps]

    @property
    def statuses(self):
        return list(self.executive.plan_view().statuses)
