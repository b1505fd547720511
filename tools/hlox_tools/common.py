"""What the tools share: their common options, reading the program, and how they end."""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any, NoReturn

import hlox
from hlox._debugging.files import read_file, read_sizes
from hlox._importers.load import load_bytes
from hlox_dialect.errors import UnknownSizes


class Parser(argparse.ArgumentParser):
    """Takes a program's file. Bad arguments end the tool with status 1, like any bad input."""

    def __init__(self, prog: str, description: str, *, reads_stdin: bool = False) -> None:
        super().__init__(prog, description=description, allow_abbrev=False)
        self.add_argument(
            "file",
            metavar="FILE",
            nargs="?" if reads_stdin else None,
            default="-",
            help="HLO text, hlox's MLIR, linalg, TOSA or StableHLO; - is standard input",
        )
        self.add_argument("--version", action="version", version=f"{prog} {version('hlox')}")
        self.add_argument(
            "--fill-elided",
            action="store_true",
            help="make up the constants that a dump left out; good only for timing",
        )
        self.add_argument(
            "--shapes",
            nargs="+",
            action="extend",
            metavar="SHAPE",
            help="one for each parameter, as 'f32[7,6]' or 'f32[<=8,6]', for sizes left open",
        )
        self.add_argument(
            "--data-bound",
            type=int,
            metavar="N",
            help="the bound of sizes that an ONNX model computes from its data",
        )
        self.add_argument("--threads", type=int, metavar="N", help="default: all usable CPUs")
        self.add_argument("--target-cpu", metavar="CPU", help="such as x86-64-v3; default: native")
        self.add_argument(
            "--flush-denormals",
            action="store_true",
            default=None,
            help="treat denormals as zero at run time, as XLA does",
        )
        self.add_argument(
            "--contract",
            action="store_true",
            default=None,
            help="let a * b + c round once, as XLA does",
        )
        self.add_argument(
            "--plain-loops",
            action="store_true",
            help="no fusion, vectors or threads: one scalar loop nest per op",
        )

    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.prog}: error: {message}\nTry '{self.prog} --help'.\n")


def read_program(path: str) -> tuple[bytes, str]:
    """The file's bytes, and its name for messages."""
    if path != "-":
        return read_file(path), path
    with open(0, "rb", closefd=False) as stdin:
        return stdin.read(), "<stdin>"


def loader(args: argparse.Namespace) -> Callable[..., hlox.Computation]:
    """`load_bytes`, with the options that the tools share."""
    return partial(
        load_bytes, fill_elided=args.fill_elided, shapes=args.shapes, data_bound=args.data_bound
    )


def load_computation(args: argparse.Namespace, inputs: Sequence[str] = ()) -> hlox.Computation:
    """Without --shapes, symbolic sizes are those of the arrays in the `inputs` files."""
    load = partial(loader(args), *read_program(args.file))
    try:
        return load()
    except UnknownSizes:
        if not inputs:
            raise
    return load(shapes=read_sizes(inputs))


def report(error: hlox.Error, prog: str) -> None:
    sys.stdout.flush()
    print(f"{error.location or prog}: error: {error.message}", file=sys.stderr)


@contextmanager
def _remarks_printed() -> Iterator[None]:
    """Shows a remark as MLIR's tools do, and any other warning as Python does."""
    with warnings.catch_warnings():
        show_other = warnings.showwarning

        def show(message: Warning | str, *rest: Any) -> None:
            if isinstance(message, hlox.Remark):
                print(f"{message.location}: remark: {message.message}", file=sys.stderr)
            else:
                show_other(message, *rest)

        warnings.showwarning = show  # type: ignore[assignment]
        yield


def run_tool(
    parser: argparse.ArgumentParser,
    action: Callable[[argparse.Namespace], int | None],
    argv: Sequence[str] | None = None,
) -> int:
    """Runs `action` on the parsed arguments and returns the exit status."""
    if argv is None:
        # Python's own handler would wait for native code, which may never return.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _remarks_printed():
            status = action(parser.parse_args(argv))
        sys.stdout.flush()
        return status or 0
    except hlox.Error as error:
        report(error, parser.prog)
    except MemoryError:
        report(hlox.ResourceExhausted("out of memory"), parser.prog)
    except OSError as error:
        # What is still buffered cannot be written either, and Python would try again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            report(hlox.Error(str(error)), parser.prog)
    return 1
