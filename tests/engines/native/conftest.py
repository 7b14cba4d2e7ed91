import random

import pytest

from statesearch._engines.native import expansion, frontier, lookahead, trials


@pytest.fixture
def batches(monkeypatch):
    """Makes searches look ahead from the start, a few nodes at a time. Lists each batch's size."""

    def prepare(ahead, *arguments, original=lookahead.Lookahead._prepare):
        original(ahead, *arguments)
        sizes.append(ahead.count)

    sizes, rng = [], random.Random(0)
    monkeypatch.setattr(frontier, "_FIRST_LOOK", 1)
    monkeypatch.setattr(expansion, "_WORTH_A_THREAD", 1e-9)
    monkeypatch.setattr(lookahead, "_MOST_NODES_A_CHUNK", 4)
    monkeypatch.setattr(trials.Trials, "items_to_next_choice", lambda _: 1)
    monkeypatch.setattr(trials.Trials, "choose", lambda *_: rng.random() < 0.9)
    monkeypatch.setattr(lookahead.Lookahead, "_prepare", prepare)
    return sizes
