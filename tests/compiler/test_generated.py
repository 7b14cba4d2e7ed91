"""A sample of the generated problems. `generated.py` runs any number of them."""

import pytest
from generated import compare, problem_of, summary
from generated_source import VARIANTS, source_of_seed

from statesearch import census

# Mostly different rules, and one set of rules with all its data.
SEEDS = [*range(VARIANTS), *range(VARIANTS, 22 * VARIANTS, VARIANTS)]
REFUSED = {70, 110, 140, 180}
"""Every other seed must compile."""


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engines_agree(seed):
    verdict, details = compare(seed)
    is_right = verdict == "same" or (verdict == "refused" and seed in REFUSED)
    assert is_right, f"{details}\n{source_of_seed(seed)}"


def test_the_problems_differ_and_few_raise():
    found = [summary(census, problem_of(seed), engine="python") for seed in range(20 * VARIANTS)]
    assert len({each for each in found if not each.startswith("raises")}) > 0.8 * len(found)
