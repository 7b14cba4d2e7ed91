"""Having LLVM make machine code. It can start before this process has imported LLVM's bindings.

There are two tiers. A *draft* takes about a third as long to make, and runs up to half as fast.

LLVM cannot be interrupted, so it works in a child process. That way no limit, fork or exit waits
for it, and it cannot take our process down with it.

``server``
    The child's program.
``client``
    Starting, using and ending such processes.
"""

from statesearch._compiler.jit.client import object_code, prestart

__all__ = ["object_code", "prestart"]
