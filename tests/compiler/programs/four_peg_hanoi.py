"""Count the positions of the Towers of Hanoi with four pegs."""

import copy

from statesearch import Problem

NUM_DISKS = 6
PEGS = ["A", "B", "C", "D"]


def can_move(pegs, source, dest):
    if source == dest:
        return False
    if len(pegs[source]) == 0:
        return False
    if len(pegs[dest]) == 0:
        return True
    # a disk can only go on top of a bigger one
    if pegs[source][-1] < pegs[dest][-1]:
        return True
    else:
        return False


class Hanoi(Problem):
    def initial_state(self):
        pegs = {}
        for name in PEGS:
            pegs[name] = []
        for disk in range(NUM_DISKS, 0, -1):
            pegs["A"].append(disk)
        return pegs

    def successors(self, state):
        result = []
        for source in PEGS:
            for dest in PEGS:
                if can_move(state, source, dest):
                    new_state = copy.deepcopy(state)
                    disk = new_state[source].pop()
                    new_state[dest].append(disk)
                    action = "move disk " + str(disk) + " from " + source + " to " + dest
                    result.append((action, new_state))
        return result

    def is_goal(self, state):
        return len(state["D"]) == NUM_DISKS

    def state_key(self, state):
        # dicts can't be hashed so use a string
        return str(state)


def make():
    return Hanoi()


KIND = "census"
EXPECTED = 4096
