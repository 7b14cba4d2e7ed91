"""Check two locking protocols, and print the run that breaks the second."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from statesearch import Counterexample, Problem, Stopped, Verified, verify


class System(NamedTuple):
    line: tuple[int, int] = (0, 0)
    """The line of the program that each process will run next."""
    want: tuple[bool, bool] = (False, False)
    turn: int = 0


RAISE_FLAG, GIVE_WAY = "want[me] = True", "turn = other"
WAIT, LEAVE = "wait until not want[other] or turn == me", "want[me] = False"


@dataclass(frozen=True)
class Lock(Problem[System, str]):
    """Two processes run one program in a loop. A process at LEAVE is in the critical section."""

    program: tuple[str, ...]

    def initial_state(self) -> System:
        return System()

    def successors(self, state: System) -> Iterator[tuple[str, System]]:
        for me, other in (0, 1), (1, 0):
            line, want, turn = list(state.line), list(state.want), state.turn
            code = self.program[line[me]]
            if code == WAIT and want[other] and turn != me:
                continue
            if code in (RAISE_FLAG, LEAVE):
                want[me] = code == RAISE_FLAG
            if code == GIVE_WAY:
                turn = other
            line[me] = (line[me] + 1) % len(self.program)
            yield f"P{me} {code}", System((line[0], line[1]), (want[0], want[1]), turn)

    def is_goal(self, state: System) -> bool:
        """The processes never finish, so any state with no moves is a deadlock."""
        return False

    def inside(self, state: System) -> int:
        return sum(self.program[line] == LEAVE for line in state.line)


def check(name: str, lock: Lock) -> None:
    match verify(
        lock,
        invariants={"mutual exclusion": lambda state: lock.inside(state) <= 1},
        leads_to={"P1 gets in": (lambda s: s.want[1], lambda s: lock.program[s.line[1]] == LEAVE)},
        weak_fairness=lambda action: action.split()[0],
        deadlock=True,
    ):
        case Verified(stats=stats):
            print(f"{name}: correct in all {stats.states} states")
        case Counterexample() as run:
            print(f"{name}: {run}")
        case Stopped(reason=reason):
            print(f"{name}: not proved, because of {reason}")


def main() -> None:
    check("Peterson's lock", Lock((RAISE_FLAG, GIVE_WAY, WAIT, LEAVE)))
    check("With its first two lines swapped", Lock((GIVE_WAY, RAISE_FLAG, WAIT, LEAVE)))


if __name__ == "__main__":
    main()
