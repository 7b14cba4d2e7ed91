"""Count the states of philosophers who share forks around a table."""

from copy import deepcopy

from statesearch import Problem

NAMES = ["ada", "bo", "cy", "dee", "eli", "fay"]


def freeze(obj):
    if isinstance(obj, dict):
        return tuple((k, freeze(v)) for k, v in sorted(obj.items()))
    if isinstance(obj, (list, tuple)):
        return tuple(freeze(x) for x in obj)
    return obj


class Table(Problem):
    def initial_state(self):
        return {"mode": dict.fromkeys(NAMES, "thinking"), "forks": [None] * len(NAMES)}

    def state_key(self, state):
        return freeze(state)

    def successors(self, state):
        for seat, who in enumerate(NAMES):
            left, right = seat, (seat + 1) % len(NAMES)
            s = deepcopy(state)
            match state["mode"][who], state["forks"][left], state["forks"][right]:
                case "thinking", _, _:
                    s["mode"][who] = "hungry"
                case "hungry", None, _:
                    s["forks"][left] = who
                    s["mode"][who] = "waiting"
                case "waiting", _, None:
                    s["forks"][right] = who
                    s["mode"].update({who: "eating"})
                case "eating", *_:
                    s["forks"][left] = s["forks"][right] = None
                    s["mode"] = {**s["mode"], who: "thinking"}
                case _:
                    continue
            yield {"who": who, "now": s["mode"][who]}, s

    def is_goal(self, state):
        return all(m == "waiting" for m in state["mode"].values())


def make():
    return Table()


KIND = "census"
EXPECTED = 2041
