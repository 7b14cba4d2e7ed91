"""What 0.1.0 verified, for ``verify_0.1.0`` and ``0.1.0-verdicts.pickle``. Change nothing."""

from statesearch import Problem, verify


class Dial(Problem):
    def initial_state(self):
        return 0

    def successors(self, at):
        return [("turn", (at + 5) % 12)] + [("jam", 12)] * (at == 4) if at < 12 else []

    def is_goal(self, at):
        return False


def is_not_nine(at):
    return at != 9


def on_disk(disk, **limits):
    return verify(Dial(), invariants={"not nine": is_not_nine}, engine=disk, **limits)


def results():
    return [
        verify(Dial(), invariants={"low": lambda at: at < 13}),
        verify(Dial(), invariants={"not nine": is_not_nine}),
        verify(Dial(), deadlock=True),
        verify(Dial(), eventually={"jammed": lambda at: at == 12}),
        verify(Dial(), eventually={"seven": lambda at: at == 7}),
    ]
