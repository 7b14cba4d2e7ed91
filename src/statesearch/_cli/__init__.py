"""The command line: running a command, and turning each way it can end into an exit status."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from statesearch._cli.arguments import parse_arguments
from statesearch._cli.streams import BadInput, OutputError, complain, write
from statesearch._core import SearchError

_FAILED = 1
_BAD_INPUT = 2
# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in ``argv``, by default the process's own, and give its exit status."""
    try:
        try:
            options = parse_arguments(argv)
        except SystemExit:
            # The help is still in the buffer, and its pipe may be closed.
            write("")
            return 0
        return 0 if options.run(options) else _BAD_INPUT
    except BadInput as error:
        complain(str(error))
        return _BAD_INPUT
    except (MemoryError, OutputError, SearchError) as error:
        complain(str(error) or "memory ran out")
        return _FAILED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        # A line may be half written, and Ctrl-C ends the reader of a pipe too.
        with suppress(BrokenPipeError, KeyboardInterrupt, OutputError):
            write("")
        return _INTERRUPTED
