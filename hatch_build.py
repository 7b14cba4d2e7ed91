"""Translates the search's kernels while the package is built, so that no search waits for that.

An editable install has them in the source tree, where any edit makes them stale. To renew them:

python hatch_build.py
"""

import shutil
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = Path(__file__).absolute().parent / "src"
FOLDER = "statesearch/_compiler/kernels"


def prebuild(folder):
    sys.path.insert(0, str(SOURCE))
    from statesearch._engines.native import prebuild_kernels

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    prebuild_kernels(folder)


class KernelsHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            prebuild(SOURCE / FOLDER)
        else:
            prebuild(folder := Path(self.scratch.name, "kernels"))
            build_data["force_include"][str(folder)] = FOLDER

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()


if __name__ == "__main__":
    prebuild(SOURCE / FOLDER)
