"""Count peg solitaire positions on a hexagon, treating rotations as the same."""

from statesearch import Problem

R = 2
HOLES = {(q, r) for q in range(-R, R + 1) for r in range(-R, R + 1) if abs(q + r) <= R}
AROUND = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]


def rotations(pegs):
    for _ in range(6):
        pegs = [(-r, q + r) for q, r in pegs]
        yield tuple(sorted(pegs))


class HexPegs(Problem):
    def initial_state(self):
        return HOLES - {(1, 0), (2, -2), (-2, 2), (0, 2), (-2, 0), (0, -2), (2, 0)}

    def state_key(self, pegs):
        return min(rotations(pegs))

    def successors(self, pegs):
        empty = HOLES - pegs
        for q, r in pegs:
            for dq, dr in AROUND:
                over, land = (q + dq, r + dr), (q + 2 * dq, r + 2 * dr)
                if over in pegs and land in empty:
                    yield ((q, r), land), pegs ^ {(q, r), over, land}

    def is_goal(self, pegs):
        return len(pegs) == 1


def make():
    return HexPegs()


KIND = "census"
EXPECTED = 2053
