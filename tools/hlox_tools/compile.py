"""xla-compile: turns a program into a C library."""

import argparse
import sys
import warnings
from collections.abc import Sequence

import hlox
from hlox_tools.common import Parser, load_computation, run_tool


def main(argv: Sequence[str] | None = None) -> int:
    summary = "Writes a program as NAME.h, libNAME.a and libNAME.so, for CMake and pkg-config too."
    parser = Parser("xla-compile", summary, reads_stdin=True)
    parser.set_defaults(file=None)
    parser.add_argument("-o", "--output", metavar="DIR", default=".", help="default: this folder")
    parser.add_argument("--name", default="model", help="of the C function; default: model")
    parser.add_argument(
        "--entry",
        action="append",
        metavar="KEY=FILE",
        help="in place of FILE, once for each function NAME_KEY of one library",
    )
    parser.add_argument(
        "--target-triple",
        metavar="TRIPLE",
        help="such as aarch64-linux-gnu; another architecture gets no libNAME.so",
    )
    parser.add_argument(
        "--in-place", action="store_true", help="let results update the arguments that they alias"
    )
    parser.add_argument(
        "--weights-file", action="store_true", help="put large constants in NAME.weights"
    )
    return run_tool(parser, _export, argv)


def _export(arguments: argparse.Namespace) -> None:
    if (arguments.file is None) == (arguments.entry is None):
        raise hlox.InvalidArgument("give either FILE, or --entry KEY=FILE for each function")
    programs = _entries(arguments) if arguments.entry else load_computation(arguments)
    with warnings.catch_warnings(record=True) as caught:
        files = hlox.export(
            programs,
            arguments.output,
            name=arguments.name,
            threads=arguments.threads,
            optimize=not arguments.plain_loops,
            target_cpu=arguments.target_cpu,
            target_triple=arguments.target_triple,
            in_place=arguments.in_place,
            flush_denormals=arguments.flush_denormals,
            contract=arguments.contract,
            weights_file=arguments.weights_file,
        )
    for warning in caught:
        print(f"xla-compile: warning: {warning.message}", file=sys.stderr)
    print(*files, sep="\n")


def _entries(arguments: argparse.Namespace) -> dict[str, hlox.Computation]:
    programs = {}
    for entry in arguments.entry:
        key, _, file = entry.partition("=")
        if not file:
            raise hlox.InvalidArgument(f"--entry takes KEY=FILE, got {entry!r}")
        if key in programs:
            raise hlox.InvalidArgument(f"the entry {key!r} is given twice")
        programs[key] = load_computation(argparse.Namespace(**vars(arguments) | {"file": file}))
    return programs
