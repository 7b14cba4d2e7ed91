"""Project Euler 244, red and blue sliders, on a larger tray: a string board and a global counter for progress."""

from statesearch import Problem

SIZE = 5
W, H = SIZE, 4
expanded = 0


class Sliders(Problem):
    def initial_state(self):
        return "." + ("RRBBB" * H)[1:]

    def successors(self, board):
        global expanded
        expanded += 1
        if expanded % 500_000 == 0:
            print(expanded, "boards")
        i = board.index(".")
        r, c = divmod(i, W)
        for name, (dr, dc) in zip("LRUD", [(0, 1), (0, -1), (1, 0), (-1, 0)]):
            if 0 <= r + dr < H and 0 <= c + dc < W:
                j = (r + dr) * W + c + dc
                b = list(board)
                b[i], b[j] = b[j], b[i]
                yield name, "".join(b)

    def is_goal(self, board):
        return board == ".BRBBBRBRBRBRBBBRBRB"


def make():
    return Sliders()


KIND = "census"
EXPECTED = 1007760
