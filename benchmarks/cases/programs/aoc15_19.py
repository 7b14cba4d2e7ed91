"""AoC 2015-19, molecule fabrication backwards: re.finditer over a string."""

import random
import re

from statesearch import Problem

SIZE = 28
RULES = """e => HF
e => NAl
Al => ThF
Al => ThRnFAr
B => BCa
B => TiB
Ca => CaCa
Ca => PB
Ca => SiTh
F => CaF
F => PMg
H => HCa
H => NTh
Mg => BF
Mg => TiMg
N => HSi
P => CaP
P => PTi
Si => CaSi
Th => ThCa
Ti => BP
Ti => TiTi"""
replacements = re.findall(r"(\w+) => (\w+)", RULES)


class Medicine(Problem):
    def __init__(self, molecule):
        self.molecule = molecule

    def initial_state(self):
        return self.molecule

    def successors(self, mol):
        for src, dst in replacements:
            for m in re.finditer(dst, mol):
                yield (src, dst), mol[: m.start()] + src + mol[m.end() :]

    def is_goal(self, mol):
        return mol == "e"


def make():
    rng = random.Random(19)
    atoms = ["e"]
    for _ in range(SIZE):
        i = rng.choice([i for i, a in enumerate(atoms) if any(s == a for s, _ in replacements)])
        atoms[i : i + 1] = re.findall(
            "[A-Z][a-z]?", rng.choice([d for s, d in replacements if s == atoms[i]])
        )
    return Medicine("".join(atoms))


KIND = "solve"
EXPECTED = 28
