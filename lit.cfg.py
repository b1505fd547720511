"""Runs the .mlir, .hlo and .test files under test/, as `lit test`. Data belongs in Inputs/."""

# lit supplies `config`.
# ruff: noqa: F821
import os
import sys
from pathlib import Path

import lit.formats

from hlox_lowering.llvm_api import installation

root = Path(__file__).parent
config.name = "hlox"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".hlo", ".test"]
config.excludes = ["Inputs", ".venv", "benchmarks", "build", "examples"]
config.test_source_root = str(root)
config.test_exec_root = str(root / "build" / "lit")

# The tools come from this environment, and FileCheck, not and split-file from the LLVM wheel.
folders = [Path(sys.executable).parent, installation() / "bin", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, folders))
config.environment["HLOX_CACHE_DIR"] = "off"
config.environment["TEST_UNDECLARED_OUTPUTS_DIR"] = config.test_exec_root
config.substitutions.append(("%python", sys.executable))
