"""What the fuzzers share. FUZZ_SECONDS=600 keeps each of them going for ten minutes."""

import os
import re
import time
from itertools import count, takewhile

SECONDS = float(os.environ.get("FUZZ_SECONDS", "0"))
NOISE = re.findall(
    r"[^ \n]+",
    """( ) () - -- ? ?x ?duration : :x ; 0 -1 1e999 1e308 1e-320 #t = é İ \0 \x1b \x85 \u2028 \ufeff
    [ ] 1: and or not when forall exists either at start over all preference within define object
    (and) (not) (-) (either) (:goal) (define) (total-time)""",
)


def seeds(least):
    deadline = time.monotonic() + SECONDS
    return takewhile(lambda seed: seed < least or time.monotonic() < deadline, count())


def damaged(text, chance):
    """The text with a few words or lists dropped, copied, wrapped or replaced by noise."""
    tokens = re.findall(
        r"\([^()]*\)|[()]|[^\s()]+" if chance.random() < 0.5 else r"[()]|[^\s()]+", text
    )
    for _ in range(chance.choice((1, 1, 2, 4))):
        place = chance.randrange(len(tokens) + 1)
        other = chance.choice(tokens or NOISE)
        tokens[place : place + chance.choice((0, 1))] = chance.choice(
            ([], [other], [other], [f"({other})"], [chance.choice(NOISE)])
        )
    return " ".join(tokens)
