"""Three glasses (as Baekjoon 2251), every state: a static method that fills a local dict of state -> label with update()."""

from statesearch import Problem


class Glasses(Problem):
    def __init__(self, sizes, levels):
        self.sizes, self.levels = sizes, levels

    def initial_state(self):
        return self.levels

    @staticmethod
    def pours(A, B, C, a, b, c):
        out = {}
        out.update({(0, a + b, c) if a + b <= B else (a + b - B, B, c): "a>b"})
        out.update({(0, b, a + c) if a + c <= C else (a + c - C, b, C): "a>c"})
        out.update({(a + b, 0, c) if a + b <= A else (A, a + b - A, c): "b>a"})
        out.update({(a, 0, b + c) if b + c <= C else (a, b + c - C, C): "b>c"})
        out.update({(a + c, b, 0) if a + c <= A else (A, b, a + c - A): "c>a"})
        out.update({(a, b + c, 0) if b + c <= B else (a, B, b + c - B): "c>b"})
        return out

    def successors(self, w):
        s = self.sizes
        for after, label in Glasses.pours(s[0], s[1], s[2], w[0], w[1], w[2]).items():
            yield label, after

    def is_goal(self, w):
        return 1 in w


def make():
    return Glasses([50021, 70001, 120022], (0, 0, 120022))


KIND = "census"
EXPECTED = 240044
