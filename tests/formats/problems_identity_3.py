"""The problems whose work is stored with identity version 3. Change nothing."""

from formats import problems_1, subclasses_1, tables_1

PROBLEMS = {
    **{x: problems_1.PROBLEMS[x] for x in ("packed", "text", "reversible", "push_box", "sokoban")},
    "marble_tilt_subclass": subclasses_1.SUBCLASSES["marble_tilt_subclass"],
}

TABLES = {x: tables_1.TABLES[x] for x in ("digits", "keyed", "wide", "floats", "records")}
