"""The problems whose searches are stored in ``2``. They stand for users' own: change nothing."""

from statesearch import Problem


class Spell(Problem):
    """It compiles, to states with a string, bytes, nested sets, floats and a choice."""

    def initial_state(self):
        return "", b"", frozenset(), 0j, 0

    def successors(self, state):
        word, code, seen, place, mark = state
        for number, letter in enumerate("añ"):
            if len(word) < 4:
                met = seen | {frozenset({(letter, len(word) % 2), ("end", -1)})}
                after = (mark, 0.5)[number] if len(word) < 2 else (number,)
                yield (
                    letter,
                    (word + letter, code + bytes([number]), met, place + 1j**number, after),
                )

    def is_goal(self, state):
        return state[0] == "añña"


class Shelve(Problem):
    """It compiles, to states that are dicts of sets."""

    def initial_state(self):
        return {"top": {1, 2, 3}, "low": set()}

    def successors(self, shelves):
        for book in sorted(shelves["top"]):
            yield book, {"top": shelves["top"] - {book}, "low": shelves["low"] | {book}}

    def state_key(self, shelves):
        return frozenset(shelves["low"])

    def is_goal(self, shelves):
        return not shelves["top"]


def _wander(state):
    place, huge = state
    for step in 1, 1j:
        if abs(place + step) < 5:
            yield step, (place + step, huge)


PROBLEMS = {
    "packed": Spell(),
    "packed_with_key": Shelve(),
    "text": Problem.from_functions((0j, 2**70), _wander, lambda state: state[0] == 2 + 2j),
}
