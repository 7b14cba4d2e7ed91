"""Beat a golem in a turn-based duel while spending as little charge as possible."""

from dataclasses import dataclass, field, replace

from statesearch import Problem

GADGETS = {
    "zap": {"cost": 19, "damage": 4},
    "leech": {"cost": 29, "damage": 2, "heal": 4},
    "barrier": {"cost": 41, "turns": 3},
    "acid": {"cost": 59, "turns": 4},
    "dynamo": {"cost": 67, "turns": 3},
}


@dataclass
class Fight:
    hp: int
    charge: int
    golem_hp: int
    timers: dict = field(default_factory=dict)

    def copy(self):
        return replace(self, timers=dict(self.timers))

    def tick(self):
        if "acid" in self.timers:
            self.golem_hp -= 5
        if "dynamo" in self.timers:
            self.charge += 58
        self.timers = {name: left - 1 for name, left in self.timers.items() if left > 1}


class Duel(Problem):
    def __init__(self, golem_hp, golem_hit):
        self.golem_hp = golem_hp
        self.golem_hit = golem_hit

    def initial_state(self):
        return Fight(hp=70, charge=220, golem_hp=self.golem_hp)

    def successors(self, state):
        for name, gadget in GADGETS.items():
            if gadget["cost"] > state.charge or name in state.timers:
                continue
            fight = state.copy()
            fight.charge -= gadget["cost"]
            fight.golem_hp -= gadget.get("damage", 0)
            fight.hp += gadget.get("heal", 0)
            if "turns" in gadget:
                fight.timers[name] = gadget["turns"]

            armor = 6 if "barrier" in fight.timers else 0
            fight.tick()
            if fight.golem_hp > 0:
                fight.hp -= max(1, self.golem_hit - armor)
            if fight.hp > 0:
                yield name, fight

    def step_cost(self, state, action, next_state):
        return GADGETS[action]["cost"]

    def is_goal(self, state):
        return state.golem_hp <= 0

    def state_key(self, state):
        return state.hp, state.charge, state.golem_hp, tuple(sorted(state.timers.items()))


def make():
    return Duel(golem_hp=90, golem_hit=8)


KIND = "solve"
EXPECTED = 566
