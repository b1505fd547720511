"""The LLVM IR that `make native` makes of our C files, so that users need no compiler."""

from pathlib import Path

from hlox_lowering.target import Target


def ir_of(source: Path, target: Target) -> str:
    """The IR of a C file. Its functions use only the baseline of the target's architecture."""
    return (source.parent / "generated" / target.architecture / f"{source.stem}.ll").read_text()
