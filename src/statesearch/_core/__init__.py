"""What every other package builds on: problems, results, errors, limits and requests."""

from statesearch._core.errors import (
    CompileError,
    NoSolutionError,
    ParseError,
    ProblemError,
    SearchError,
    StateNote,
    brief,
    chain_of,
    counted,
    counted_states,
    missing_extra,
    one_line,
)
from statesearch._core.guide import CELLS, NO_WEIGHT, Guide, read_guides
from statesearch._core.labels import Labels
from statesearch._core.limits import Counts, LimitReached, Limits, Watch, read_limit
from statesearch._core.memory import (
    resident_memory,
    save_address_space,
    spare_address_space,
    spare_memory,
    without_collection,
)
from statesearch._core.names import publish
from statesearch._core.predicates import (
    Predicate,
    check_goal_test,
    check_returns,
    checked,
    takes_arguments,
    unchecked,
)
from statesearch._core.problem import (
    HOOKS,
    Problem,
    ProblemLike,
    Space,
    has_hook,
)
from statesearch._core.progress import Report
from statesearch._core.request import ConfiguredEngine, Engine, Request, thread_count
from statesearch._core.results import (
    Action_co,
    Census,
    Layer,
    SizedStates,
    Solution,
    State_co,
    Stats,
    Stopped,
    Unsolvable,
    depth_or_minus_one,
    picture_of,
)
from statesearch._core.rules import BARE_PAIRS, Rules, ask
from statesearch._core.signals import passes_signal_errors
from statesearch._core.threads import may_have_small_stack, start_thread, without_forks
from statesearch._core.traces import rows_of, spelt
from statesearch._core.verdicts import Counterexample, Verified

__all__ = [
    "BARE_PAIRS",
    "CELLS",
    "HOOKS",
    "NO_WEIGHT",
    "Action_co",
    "Census",
    "CompileError",
    "ConfiguredEngine",
    "Counterexample",
    "Counts",
    "Engine",
    "Guide",
    "Labels",
    "Layer",
    "LimitReached",
    "Limits",
    "NoSolutionError",
    "ParseError",
    "Predicate",
    "Problem",
    "ProblemError",
    "ProblemLike",
    "Report",
    "Request",
    "Rules",
    "SearchError",
    "SizedStates",
    "Solution",
    "Space",
    "StateNote",
    "State_co",
    "Stats",
    "Stopped",
    "Unsolvable",
    "Verified",
    "Watch",
    "ask",
    "brief",
    "chain_of",
    "check_goal_test",
    "check_returns",
    "checked",
    "counted",
    "counted_states",
    "depth_or_minus_one",
    "has_hook",
    "may_have_small_stack",
    "missing_extra",
    "one_line",
    "passes_signal_errors",
    "picture_of",
    "publish",
    "read_guides",
    "read_limit",
    "resident_memory",
    "rows_of",
    "save_address_space",
    "spare_address_space",
    "spare_memory",
    "spelt",
    "start_thread",
    "takes_arguments",
    "thread_count",
    "unchecked",
    "without_collection",
    "without_forks",
]
