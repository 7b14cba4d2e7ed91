"""The search over a folder: telling the caller what the journal has, and adding to it."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import accumulate, groupby, islice
from typing import TYPE_CHECKING, Any

import attrs

from statesearch._core import (
    CompileError,
    LimitReached,
    ProblemError,
    Rules,
    SearchError,
    SizedStates,
    Watch,
    brief,
    missing_extra,
    passes_signal_errors,
    spare_memory,
    without_forks,
)
from statesearch._engines.disk.encodings import TextEncoding, described
from statesearch._engines.disk.executor import Executor, ThreadExecutor
from statesearch._engines.disk.folder import Folder, Question
from statesearch._engines.disk.guard import FolderGuard
from statesearch._engines.disk.journal import Journal
from statesearch._engines.disk.methods import Goal, Methods, PythonMethods
from statesearch._engines.disk.option import Disk
from statesearch._engines.disk.planner import Planner
from statesearch._engines.disk.recheck import Mismatch, Recheck
from statesearch._engines.disk.shards import Piece, Store, Table, count
from statesearch._engines.disk.text import Text
from statesearch._engines.native import Disagreement, GuardFailure, restarting

if TYPE_CHECKING:
    from statesearch._engines.disk.compiled import CompiledMethods

_log = logging.getLogger("statesearch")

# Every layer is checked against all those before it, so a deep search would open ever more files.
# This many thin layers, or tables of them, are copied into one.
_MERGED_TOGETHER = 8
_THIN = 2**14
_READ_AT_ONCE = 2**20
_SLACK = 0.1
"""If closing will take longer than this, the search leaves time for it."""


@attrs.frozen(eq=False)
class _Stored:
    """A layer that is read from its files when it is asked for."""

    journal: Journal
    text: Text
    depth: int

    def __len__(self) -> int:
        return self.journal.sizes[self.depth]

    def __iter__(self) -> Iterator[Any]:
        journal = self.journal
        encoding = described(journal.encoding or {}, self.text)
        store = Store(journal.path, journal.prefix, encoding.widths, _READ_AT_ONCE)
        pieces = [Piece(shard, 0, shard.records) for shard in journal.layers[self.depth]]
        try:
            for batch in store.batches(pieces):
                yield from encoding.decode(batch)
        except SearchError as error:
            error.add_note("A later search may have rewritten this layer. Call layers() again.")
            raise


class DiskSearch:
    """A ``Search`` that touches nothing until it is first asked to grow."""

    engine = "disk"

    _guard: FolderGuard
    _text: Text

    def __init__(
        self, disk: Disk, rules: Rules, watch: Watch, threads: int, *, keeps_layers: bool
    ) -> None:
        self.sizes: list[int] = []
        self.states = self.expanded = 0
        self.path: list[Any] | None = None
        self.exhausted = False
        self._disk, self._rules, self._watch, self._threads = disk, rules, watch, threads
        self._question: Question = "solve" if rules.is_goal else "layers"
        if rules.forgets and not keeps_layers:
            self._question = "census"
        self._keeps_layers = keeps_layers
        self._memory = watch.take_max_memory()
        self._closers = ExitStack()
        self._closing_seconds = 0.0
        self._journal: Journal | None = None
        self._recheck: Recheck | None = None
        """While some stored work has yet to be found right."""
        self._client = disk.client
        """``None`` while the work stays in this process."""
        self._executor: Executor | None = None
        self._methods: Methods | None = None
        self._compiled: CompiledMethods | None = None
        self._planner: Planner | None = None

    @property
    def depth(self) -> int:
        return max(len(self.sizes) - 1, 0)

    @passes_signal_errors
    def grow(self, max_depth: float) -> None:
        journal = self._journal or self._open()
        if self._question == "census":  # Only the last layers can be looked at.
            max_depth = self._watch.limits.most_moves
        self._check()
        if self._guard.resume():
            self._drop_methods()
            if len(self.sizes) < len(journal.sizes) or journal.exhausted:
                self._recheck = self._recheck or Recheck(journal, self._rules, self._text)
        while not self._catch_up(journal, max_depth):
            active = self._recheck.scratch if self._recheck else journal
            step = partial(self._work if active is journal else self._check_more, journal)
            try:
                restarting(step, partial(self._widen, active))
            except CompileError as error:
                if self._compiled is None or isinstance(error, Disagreement):
                    raise
                active.remove_unused_files()
                self._methods, self._compiled, self._planner = self._in_python(error), None, None
            except Mismatch as mismatch:
                unseen = "; or ".join(self._guard.look.fingerprint.unseen[:3])
                self._guard.refuse([f"{mismatch} (look at {unseen})" if unseen else str(mismatch)])
        if self._keeps_layers and not self.exhausted:
            self._guard.pause()

    def _drop_methods(self) -> None:
        """Machine code and workers hold copies of the problem."""
        if self._executor is not None:
            self._executor.close()
        self._executor = self._methods = self._compiled = self._planner = None

    def _widen(self, journal: Journal, failure: GuardFailure) -> None:
        assert self._compiled is not None
        journal.remove_unused_files()
        self._planner = None
        self._compiled.widen(failure, self.states)

    def _check(self) -> None:
        self._watch.check_when_due(self)
        if self._closing_seconds > _SLACK and self._watch.time_left() < self._closing_seconds:
            raise LimitReached("timeout")

    def _open(self) -> Journal:
        folder = Folder(self._disk.folder)
        self._closers.callback(folder.close)
        has_callback = _is_callers(self._watch.listener)
        self._guard = guard = FolderGuard(
            folder, self._rules, self._check, has_callback=has_callback
        )
        self._text, self._closing_seconds = guard.look.text, guard.look.seconds
        self._closers.callback(guard.close)
        if self._keeps_layers:
            guard.watch_between_layers()
        guard.admit()
        journal = folder.journal(self._question)
        if self._question == "census" and self._is_past_the_limits(journal):
            self._question = "layers"
            journal = folder.journal(self._question)
        self._closers.callback(journal.remove_unused_files)
        self._closers.callback(self._drop_methods)
        if (journal.sizes or journal.trail) and not guard.trusts(self._question):
            self._recheck = Recheck(journal, self._rules, self._text)
        self._journal = journal
        return journal

    def _is_past_the_limits(self, journal: Journal) -> bool:
        """Whether the last layer that the limits allow has been deleted."""
        limits = self._watch.limits
        fitting = sum(total <= limits.max_states for total in accumulate(journal.sizes))
        return min(fitting - 1, limits.most_moves) < min(journal.layers, default=-1)

    def _catch_up(self, journal: Journal, max_depth: float) -> bool:
        """Take in what the journal has that the limits allow. Returns whether there was any."""
        known = len(self.sizes)
        usable = self._recheck.usable_layers if self._recheck else len(journal.sizes)
        while len(self.sizes) < usable and len(self.sizes) <= max_depth:
            size = journal.sizes[len(self.sizes)]
            if self.states + size > self._watch.limits.max_states:
                raise LimitReached("max_states")
            self.expanded, self.states = self.states, self.states + size
            self.sizes.append(size)
        if len(self.sizes) > known or self._recheck:
            return len(self.sizes) > known
        if journal.exhausted:
            self.expanded, self.exhausted = self.states, True
        elif len(journal.trail) > known:
            if self.states >= self._watch.limits.max_states:
                raise LimitReached("max_states")
            self.path = list(self._text.read(reversed(journal.trail)))
            self.states += 1
        return self.exhausted or self.path is not None

    def _check_more(self, journal: Journal) -> None:
        """Take one step in checking the stored work."""
        recheck = self._recheck
        assert recheck is not None
        if not recheck.is_done():
            if not recheck.has_new_layer:
                self._work(recheck.scratch)
            if self._executor and not self._executor.has_own_problem:
                _log.info("Disk checks in this process, since the workers' problem differs.")
                self._drop_methods()
                journal.remove_unused_files()
                self._client, self._recheck = None, Recheck(journal, self._rules, self._text)
                return
            if recheck.has_new_layer:
                planner = self._planner or self._prepare(recheck.scratch)
                recheck.compare(planner, partial(self._replace_layer, journal, planner))
            if not recheck.is_done():
                return
        if self._client is not self._disk.client:
            self._drop_methods()
        self._client, self._recheck, self._planner = self._disk.client, None, None
        journal.remove_unused_files()
        self._guard.certify(self._question)

    def _replace_layer(self, journal: Journal, planner: Planner, depth: int, table: Table) -> None:
        self._guard.decertify(self._question)
        self._recode(journal, planner)
        tables = list((journal.layers | {depth: table}).values())
        journal.record(encoding=journal.encoding, layers=tables)

    def _record(self, journal: Journal, **entry: Any) -> None:
        """Add an entry, once the label says for which problem the work will then be right."""
        if self._recheck is None:
            if self._executor and not self._executor.has_own_problem:
                self._guard.recorder.digest = None
            self._guard.certify(self._question)
        journal.record(**entry)

    def _work(self, journal: Journal) -> None:
        """Add one entry to the journal."""
        rules, text = self._rules, self._text
        if not journal.sizes and rules.is_goal is not None:
            for start in rules.starts:
                self._check()
                with rules.explaining(start):
                    is_goal = bool(rules.is_goal(start))
                if is_goal:
                    return self._record(journal, trail=[text.exact(start)])
        planner = self._planner or self._prepare(journal)
        if not journal.sizes:
            self._record(journal, layer=planner.seed(self._guard.look.start_texts))
        elif journal.trail:
            self._step_back(journal, planner)
        elif not self._merge_thin_layers(journal, planner):
            self._add_layer(journal, planner)

    def _add_layer(self, journal: Journal, planner: Planner) -> None:
        depth = len(journal.sizes) - 1
        if self._rules.forgets:  # Every move can be undone, so none leads more than a layer back.
            seen = [journal.layers[each] for each in range(max(depth - 1, 0), depth + 1)]
        else:
            seen = [span.table for span in journal.seen]
        self.expanded = self.states - sum(self.sizes[-1:])
        most = self._watch.limits.max_states
        found = planner.expand(journal.layers[depth], seen, most, self._count_expanded)
        if isinstance(found, Goal):
            return self._record(journal, trail=list(found))
        layer = _Stored(journal, self._text, depth)
        if self._compiled is not None:
            self._compiled.cross_check(layer, self.expanded, is_last=not found)
        self._record(journal, layer=found)
        self._guard.sample(depth, layer)

    def _count_expanded(self, states: int) -> None:
        self.expanded += states

    def _merge_thin_layers(self, journal: Journal, planner: Planner) -> bool:
        def place(span: Any) -> tuple[int, int]:
            length = span.stop - span.start
            return length, span.start // (length * _MERGED_TOGETHER)

        for _, group in groupby([] if self._rules.forgets else journal.seen, place):
            spans = list(group)
            start, stop = spans[0].start, spans[-1].stop
            is_thin = sum(count(span.table) for span in spans) <= _THIN * (stop - start)
            if len(spans) == _MERGED_TOGETHER and is_thin:
                table = planner.union([span.table for span in spans], [])
                journal.record(seen=table, start=start, stop=stop)
                return True
        return False

    def _step_back(self, journal: Journal, planner: Planner) -> None:
        table = journal.layers[len(journal.sizes) - len(journal.trail)]
        if (parent := planner.find_parent(table, journal.trail[-1])) is None:
            [state] = self._text.read(journal.trail[-1:])
            raise ProblemError(
                f"A second call of successors() did not give the state {brief(state)}. It must "
                "give the same states each time. check_problem() looks for the cause."
            )
        self._record(journal, trail=[parent])

    def _prepare(self, journal: Journal) -> Planner:
        """Get the methods and the executor ready, and the layers into the methods' encoding."""
        self._methods = self._methods or self._first_methods(self._journal or journal)
        self._executor = self._executor or self._open_executor()
        planner = Planner(journal, self._executor, self._methods, self._memory)
        self._recode(journal, planner)
        self._planner = planner
        return planner

    def _recode(self, journal: Journal, planner: Planner) -> None:
        assert self._methods is not None
        if (encoding := self._methods.encoding.describe()) != (old := journal.encoding):
            tables = [planner.recode(table, old or {}) for table in journal.layers.values()]
            self._record(journal, encoding=encoding, layers=tables)

    def _open_executor(self) -> Executor:
        if self._client is None:
            self._memory = min(self._memory, spare_memory() / 2)
            return ThreadExecutor(self._threads, self._check)
        with without_forks:
            from statesearch._engines.disk.cluster import DaskExecutor

        return DaskExecutor(self._client, self._rules, self._guard, self._check)

    def _first_methods(self, journal: Journal) -> Methods:
        text, rules = self._text, self._rules
        stored = None if journal.encoding is None else described(journal.encoding, text)
        if isinstance(stored, TextEncoding):
            return self._in_python("The folder was begun in Python.")
        try:
            with self._watch.compiling(), without_forks:
                from statesearch._engines.disk.compiled import CompiledMethods

            examples = self._guard.look.examples
            self._compiled = CompiledMethods(rules, text, self._watch, self, examples, stored)
        except ImportError as error:
            if stored is not None:
                raise missing_extra("fast", "A folder that compiled methods began") from error
            return self._in_python(error)
        except CompileError as error:
            return self._in_python(error)
        return self._compiled

    def _in_python(self, reason: object) -> Methods:
        _log.info("Disk runs the problem's methods in Python. %s", reason)
        return PythonMethods(self._rules, TextEncoding(self._text))

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        if self._journal is None or not self.sizes:
            return ()
        layer = _Stored(self._journal, self._text, self.depth)
        # The order of hashes is as good as random, so the first states are a fair sample.
        return layer if most is None else list(islice(layer, most))

    def close(self) -> None:
        if self._recheck and self._watch.time_left() <= self._closing_seconds:
            _log.warning("The timeout came while Disk checked its stored work. Allow it more time.")
        self._closers.close()


def _is_callers(report: object) -> bool:
    """Whether progress goes to the caller's own function, which could change the problem."""
    return report is not None and getattr(report, "__module__", "") != "statesearch._core.progress"
