"""Configures lit. Run it on the build folder: `lit-22 build/test`."""

import os
from pathlib import Path

import lit.formats

config.name = "gpuatomic"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".ll", ".test"]
config.excludes = ["unit", "execution", "tools", "python", "fixtures", "Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(Path(config.binary_dir, "test"))

config.environment["PATH"] = os.pathsep.join(
    [
        str(Path(config.binary_dir, "bin")),
        config.llvm_tools_dir,
        str(Path(config.toolchain_dir, "main", "bin")),
        config.environment["PATH"],
    ]
)
# The drivers keep their caches under the home folder.
if "HOME" in os.environ:
    config.environment["HOME"] = os.environ["HOME"]

config.substitutions += [
    ("%examples", str(Path(config.source_dir, "examples"))),
    ("%lib", str(Path(config.binary_dir, "lib"))),
]
