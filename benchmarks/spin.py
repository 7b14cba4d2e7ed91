"""The model checker SPIN, as a peer on ``filter.pml``."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from measure import HERE, Trial
from processes import Unavailable

_C_OPTIONS = "-O2", "-w", "-DNOREDUCE", "-DNFAIR=3", "-DMEMLIM=5000"


def filter_lock(threads: int) -> Trial:
    """The seconds of SPIN's verifier, once it is built, and whether no thread starves."""
    if not (shutil.which("spin") and shutil.which("gcc")):
        raise Unavailable("It needs SPIN and gcc (Debian: spin).")

    def trial() -> tuple[float, object]:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(HERE / "filter.pml", folder)
            for command in (
                ["spin", "-DLIVE", f"-DN={threads}", "-a", "filter.pml"],
                ["gcc", *_C_OPTIONS, "pan.c", "-o", "pan"],
            ):
                subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            command = [str(Path(folder, "pan")), "-a", "-f", "-m10000000", "-w24"]
            began = time.perf_counter()
            output = subprocess.check_output(command, cwd=folder, text=True)
            seconds = time.perf_counter() - began
        is_whole = "not completed" not in output and "too small" not in output
        return seconds, is_whole and "errors: 0" in output

    return trial
