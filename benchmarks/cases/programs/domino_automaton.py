"""The column automaton of domino tilings (combinatorics script): frozenset states, a recursive inner function that appends to an outer list, set difference, max() at every call, list-valued labels."""

from statesearch import Problem

SIZE = 17


def transfer(height):
    whole = frozenset(range(height))

    def columns(free):
        arcs = []
        if not free:
            arcs.append(([], whole))
            return arcs

        def lay(row, free_next, placed):
            if row > max(free):
                arcs.append((placed, free_next))
            elif row in free:
                if row + 1 in free:
                    lay(row + 2, free_next, placed + [(row, "upright")])
                lay(row + 1, free_next - {row}, placed + [(row, "flat")])
            else:
                lay(row + 1, free_next, placed)

        lay(min(free), whole, [])
        return arcs

    return Problem.from_functions(whole, columns, lambda free: False)


def make():
    return transfer(SIZE)


KIND = "census"
EXPECTED = 48620
