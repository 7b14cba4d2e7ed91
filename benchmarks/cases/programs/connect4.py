"""Connect-4 positions by ply (OEIS A212693): the usual two bitboards."""

from statesearch import Problem

SIZE = 10
WIDTH, HEIGHT = 7, 6
H1 = HEIGHT + 1


def won(bb):
    for shift in (1, H1, H1 - 1, H1 + 1):
        m = bb & (bb >> shift)
        if m & (m >> 2 * shift):
            return True
    return False


class Connect4(Problem):
    def initial_state(self):
        return 0, 0

    def successors(self, state):
        position, mask = state
        if won(position ^ mask) or bin(mask).count("1") >= SIZE:
            return
        for col in range(WIDTH):
            if not mask & (1 << (HEIGHT - 1 + col * H1)):
                yield col, (position ^ mask, mask | (mask + (1 << col * H1)))

    def is_goal(self, state):
        return won(state[0] ^ state[1])


def make():
    return Connect4()


KIND = "census"
EXPECTED = 2482043
