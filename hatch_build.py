"""Compiles the search's kernels while the package is built, so that no search waits for that.

An editable install has them in the source tree, where any edit makes them stale. To renew them:

python hatch_build.py
"""

import shutil
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import sys_tags

SOURCE = Path(__file__).absolute().parent / "src"
FOLDER = "statesearch/_compiler/kernels"
PLATFORMS = "manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "win_amd64", "macosx_14_0_arm64"
LLVMLITE = "llvmlite>=0.44,<0.51"
WHEELS = {(f"cp3{minor}", platform) for minor in range(11, 16) for platform in PLATFORMS}
"""Where its latest release has one. Elsewhere a build makes only LLVM's text."""


def prebuild(folder):
    sys.path.insert(0, str(SOURCE))
    from statesearch._engines.native import prebuild_kernels

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    prebuild_kernels(folder)


class KernelsHook(BuildHookInterface):
    def dependencies(self):
        return [LLVMLITE] if any((tag.abi, tag.platform) in WHEELS for tag in sys_tags()) else []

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
