"""xla-compile: turns a program into a C library."""

import argparse
from collections.abc import Sequence

import hlox
from hlox_tools.common import Parser, load_computation, run_tool


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser("xla-compile", "Writes a program as NAME.h, libNAME.a and libNAME.so.")
    parser.add_argument("-o", "--output", metavar="DIR", default=".", help="default: this folder")
    parser.add_argument("--name", default="model", help="of the C function; default: model")
    parser.add_argument(
        "--target-triple",
        metavar="TRIPLE",
        help="such as aarch64-linux-gnu; another architecture gets no libNAME.so",
    )
    return run_tool(parser, _export, argv)


def _export(arguments: argparse.Namespace) -> None:
    files = hlox.export(
        load_computation(arguments),
        arguments.output,
        name=arguments.name,
        threads=arguments.threads,
        optimize=not arguments.plain_loops,
        target_cpu=arguments.target_cpu,
        target_triple=arguments.target_triple,
    )
    print(*files, sep="\n")
