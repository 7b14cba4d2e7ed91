"""Having LLVM make machine code, and loading that into the process.

There are two tiers. A *draft* takes about a third as long to make, and runs up to half as fast.

LLVM cannot be interrupted, so it works in a child process. That way no limit, fork or exit waits
for it, and it cannot take our process down with it.

``server``
    The child's program.
``client``
    Starting, using and ending such processes.
``library``
    Machine code in memory.
"""

from statesearch._compiler.jit.client import object_code, prestart
from statesearch._compiler.jit.library import Library, check_executable_memory, target

__all__ = ["Library", "check_executable_memory", "object_code", "prestart", "target"]
