"""Damaged requests on every interface of a node whose missions are running."""

import math
import random
from pathlib import Path

from fuzzing import damaged, seeds
from node_harness import ERRANDS

DOMAIN, PROBLEM = (Path(path).read_text() for path in ERRANDS.values())
FACTS = ["(at rob r1)", "(not (open d1)) (open d2)", "(open d1)", "(= (charge rob) 3)", "(alarm)"]
GOALS = [
    "(at rob r2)",
    "(and (lies cup r3) (not (alarm)))",
    "(exists (?x - room) (and (at rob ?x) (lies cup ?x)))",
    "(and (at rob r4) (always (open d1)) (preference near (sometime (at rob r1))))",
]
OBJECTS = ["r9 - room", "mug - item", "l1 l2 - lamp", ""]
NAMES = ["", "", "", "open", "mug", "cup", "r9", "forward", "gps", "(at rob ?x)"]
NUMBERS = [0.0] * 8 + [0.2, 1.0, 1.0, -1.0, 1e-320, 1e308, math.inf, math.nan]


def test_the_node_outlives_any_request(embed, skills, capfd):
    peer, endings = embed(planning_time_limit=0.5), set()
    peer.stop_listening()
    skills.automatic = True
    for seed in seeds(60):
        chance = random.Random(seed)

        def text(*choices, chance=chance):
            whole = chance.choice(choices)
            odd = chance.choice(["(" * 5000, "\x1b[2J", "", *[damaged(whole, chance)] * 7])
            return odd.replace("\0", "") if chance.random() < 0.3 else whole

        fact, goal, name = text(*FACTS), text(*GOALS), text(*NAMES)
        number = chance.choice(NUMBERS)
        peer.observe(fact, source=name, confidence=number, snapshot_of=[name], lifetime=number)
        peer.observe(text(*FACTS), source=name, objects=[text(*OBJECTS)])
        peer.observe(source=name, unknown=[fact], removed_objects=[name])
        requests = [
            ("plan", {"goal": goal, "time_limit": number, "planner": text(*NAMES)}),
            ("plan", {"domain": text(DOMAIN), "problem": text(PROBLEM)}),
            ("validate", {"plan": text("(go rob d1 r0 r1)"), "goal": goal}),
            ("query", {"formula": text("(link ?d r1 ?to)", *GOALS[:3])}),
            ("explain", {"goal": goal, "time_limit": min(number, 0.2) or 0.2}),
            ("update_world", {"facts": [fact], "objects": [text(*OBJECTS)]}),
            ("update_world", {"unknown": [fact], "removed_objects": [name]}),
            ("update_world", {"objects": ["cup - item"], "facts": ["(lies cup r2) (at rob r0)"]}),
            (chance.choice(["pause", "resume", "resume", "cancel"]), {}),
        ]
        for service, fields in requests:
            answer = peer.call(service, **fields)
            assert "internal error" not in getattr(answer, "reason", ""), (seed, service, fields)
            endings.add((service, answer.success))
        peer.achieve(goal, wait=number, deadline=chance.choice(NUMBERS), planner=text(*NAMES))
        log = capfd.readouterr().err
        assert "Traceback" not in log, seed
        assert "\x1b[2J" not in log
    services = ("plan", "validate", "query", "explain", "update_world")
    assert endings >= {(service, success) for service in services for success in (True, False)}
    assert skills.jobs
