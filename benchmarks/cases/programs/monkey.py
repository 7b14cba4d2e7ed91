"""The monkey and the bananas in a large house (AI coursework): a dict state of strings and bools, copy() then assign, concatenated labels, tuple(values()) as the key."""

import random

from statesearch import Problem

SIZE = 213
SEED = 1

SPOTS = ["room%d" % i for i in range(SIZE)]
random.Random(SEED).shuffle(SPOTS)


def fed(w):
    return w["eaten"]


def options(w):
    ape, crate, fruit, high = w["ape"], w["crate"], w["fruit"], w["high"]
    found = []
    if not high:
        for spot in SPOTS:
            if spot != ape:
                after = w.copy()
                after["ape"] = spot
                found.append(("go " + spot, after))
    if not high and ape == crate:
        for spot in SPOTS:
            if spot != crate:
                after = w.copy()
                after["ape"] = spot
                after["crate"] = spot
                found.append(("shove crate " + spot, after))
    if not high and ape == crate == fruit:
        after = w.copy()
        after["high"] = True
        found.append(("get up", after))
    if high and ape == fruit:
        after = w.copy()
        after["eaten"] = True
        found.append(("take fruit", after))
    return found


def make():
    first = {
        "ape": SPOTS[0],
        "crate": SPOTS[SIZE // 3],
        "fruit": SPOTS[SIZE * 3 // 4],
        "high": False,
        "eaten": False,
    }
    return Problem.from_functions(first, options, fed, state_key=lambda w: tuple(w.values()))


KIND = "solve"
EXPECTED = 4
