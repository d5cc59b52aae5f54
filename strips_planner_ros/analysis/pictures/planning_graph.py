"""The relaxed planning graph: what can be done and what can hold, layer by layer."""

from typing import NamedTuple

import graphviz

from strips_planner_ros.analysis.pictures.drawing import FAINT, GOAL, PLAN, START, label, new_graph
from strips_planner_ros.analysis.reach import Reach
from strips_planner_ros.model.budget import Budget
from strips_planner_ros.model.formulas import Atom
from strips_planner_ros.model.plan import Step
from strips_planner_ros.model.problem import Problem
from strips_planner_ros.model.substitution import leaves
from strips_planner_ros.validation.semantics import State, fixed_names

MOST_LAYERS, MOST_IN_LAYER = 4, 10


class _Move(NamedTuple):
    name: str
    needs: list[Atom]
    adds: list[Atom]


def draw_planning_graph(problem: Problem, budget: Budget | None = None) -> graphviz.Digraph:
    """Each fact and each step stands only where it first appears. The relaxed plan is marked.

    Raises ``BudgetSpentError``.
    """
    goals = [leaf for leaf, _ in leaves(problem.goal) if isinstance(leaf, Atom)]
    facts, moves, supporters = _layers(problem, budget or Budget())
    wanted, planned = [goal for goal in goals if goal in supporters], set()
    for atom in wanted:
        planned.add(supporters[atom].name)
        wanted += (
            need for need in supporters[atom].needs if need in supporters and need not in wanted
        )
    needed = {*goals, *(need for atom in wanted for need in supporters[atom].needs)}
    is_cut = len(moves) > MOST_LAYERS or any(
        size > MOST_IN_LAYER for size in (*map(len, facts), *map(len, moves))
    )
    cut = (
        f"at most {MOST_LAYERS} of {len(moves)} layers, and {MOST_IN_LAYER} in each"
        if is_cut
        else ""
    )
    title = f"{problem.name}: relaxed planning graph, with a relaxed plan of {len(planned)} steps"
    graph, nodes = (
        new_graph(title, cut, rankdir="LR", nodesep="0.08", ranksep="0.6"),
        dict[Atom, str](),
    )
    moves = [
        sorted(layer, key=lambda move: move.name not in planned)[:MOST_IN_LAYER] for layer in moves
    ]
    facts[1:] = [sorted({atom for move in layer for atom in move.adds}) for layer in moves]
    for depth, layer in enumerate(facts[: MOST_LAYERS + 1]):
        with graph.subgraph(graph_attr={"rank": "same"}) as column:
            for atom in sorted(layer, key=lambda atom: atom not in needed)[:MOST_IN_LAYER]:
                nodes[atom] = f"fact{len(nodes)}"
                colour = GOAL if atom in goals else "white" if depth else START
                column.node(nodes[atom], label(atom), fillcolor=colour, height="0.25")
    for depth, steps in enumerate(moves[:MOST_LAYERS]):
        for index, move in enumerate(steps):
            node, colour = f"step{depth}-{index}", PLAN if move.name in planned else FAINT
            with graph.subgraph(name=f"layer{depth}", graph_attr={"rank": "same"}) as column:
                column.node(node, label(move.name), style="filled", color=colour, height="0.25")
            for atom in (atom for atom in move.needs if atom in nodes):
                graph.edge(nodes[atom], node, color=colour)
            for atom in (atom for atom in move.adds if atom in nodes):
                graph.edge(node, nodes[atom], color=colour)
    return graph


def _layers(
    problem: Problem, budget: Budget
) -> tuple[list[list[Atom]], list[list[_Move]], dict[Atom, _Move]]:
    reach = Reach(problem, budget)
    actions, fixed = reach.problem.domain.actions, fixed_names(problem)
    conditions = {name: reach.relaxed(action.precondition) for name, action in actions.items()}
    state, goal = State(reach.problem), reach.relaxed(problem.goal)
    facts = [sorted(fact for fact in problem.facts if fact.predicate not in fixed)]
    moves: list[list[_Move]] = []
    supporters: dict[Atom, _Move] = {}
    while (facts[-1] or not moves) and not state.holds(goal):
        layer = []
        for name, action in actions.items():
            for binding in state.bindings(conditions[name], action.parameters):
                budget.check()
                adds = [
                    a for a in state.changes(action.effects, binding).adds if a not in state.facts
                ]
                if (
                    adds
                    and (support := state.support(conditions[name], binding, fixed)) is not None
                ):
                    title = (
                        "timed change"
                        if name[0] == "#"
                        else Step(name, tuple(binding.values())).name
                    )
                    layer.append(_Move(title, sorted(support.true), adds))
        fresh = {atom: move for move in reversed(layer) for atom in move.adds}
        supporters |= fresh
        moves.append(layer)
        facts.append(sorted(fresh))
        state = State(reach.problem, state.facts | fresh.keys())
    return facts, moves, supporters
