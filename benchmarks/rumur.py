"""The model checker rumur, as a peer on ``german.m``."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from measure import HERE, Trial
from processes import Unavailable

_OPTIONS = "--symmetry-reduction", "off", "--deadlock-detection", "off"
_C_OPTIONS = "-std=c11", "-O3", "-march=native", "-mcx16"


def german(nodes: int, threads: int) -> Trial:
    """The seconds of rumur's verifier, once it is built, and its count of states."""
    if not (shutil.which("rumur") and shutil.which("cc")):
        raise Unavailable("It needs rumur and a C compiler (Debian: rumur).")
    model = re.sub(r"const N: \d+", f"const N: {nodes}", (HERE / "german.m").read_text())

    def trial() -> tuple[float, object]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "german.m").write_text(model)
            for command in (
                ["rumur", "--threads", str(threads), *_OPTIONS, "--output", "german.c", "german.m"],
                ["cc", *_C_OPTIONS, "german.c", "-o", "german", "-lpthread"],
            ):
                subprocess.run(command, cwd=folder, check=True)
            began = time.perf_counter()
            output = subprocess.check_output([Path(folder, "german")], text=True)
            seconds = time.perf_counter() - began
        # Rumur starts from both data values, and 3**nodes states follow only from the second.
        return seconds, int(re.findall(r"(\d+) states, \d+ rules fired", output)[-1]) - 3**nodes

    return trial
