"""xla-opt: runs passes on a program and prints it at any stage."""

import argparse
import os
import re
import sys
import types
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import hlox
from hlox._aliasing import flat_aliases
from hlox._debugging.files import read_file, write_file
from hlox._runtime.environment import contracts, flushes_denormals, thread_count
from hlox_lowering.options import Options
from hlox_lowering.outside_passes import USERS_PASSES, check_pass, failure_of, split_pipeline
from hlox_lowering.passes import PASSES, summary_of
from hlox_lowering.pipeline import stage_passes
from hlox_lowering.target import named_target
from hlox_tools.common import Parser, loader, read_program, report, run_tool
from hlox_tools.expectations import unmet_expectations
from hlox_tools.session import FORMS, MLIR_FORMS, Session, converted

_MARKER = "// -----"


class _OptParser(Parser):
    def parse_args(self, args: Sequence[str] | None = None) -> argparse.Namespace:  # type: ignore[override]
        """As in mlir-opt, one dash is as good as two, and any other flag names a pass."""
        words = list(sys.argv[1:] if args is None else args)
        for number, word in enumerate(words):
            if word == "--":
                break
            if flag := re.fullmatch(r"--?([a-z][a-z0-9_-]*)(?:=(.*))?", word, re.DOTALL):
                name, value = flag.groups()
                if f"--{name}" in self._option_string_actions:
                    words[number] = f"--{word.lstrip('-')}"
                elif len(name) > 1:
                    words[number] = f"--pass-pipeline={name}{f'{{{value}}}' if value else ''}"
        return super().parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _OptParser("xla-opt", "Runs passes on a program, and prints it.", reads_stdin=True)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", default="-", help="default: standard output")
    add("--emit", choices=FORMS, help="after any passes named, carry on to this form")
    add("--target-triple", metavar="TRIPLE", help="such as aarch64-linux-gnu")
    add(
        "-p",
        "--pass-pipeline",
        dest="passes",
        action="append",
        default=[],
        metavar="PIPELINE",
        help="hlox's passes and MLIR's, as in 'builtin.module(hlo-inline,func.func(cse))'",
    )
    add("--in-place", action="store_true", help="leave aliased results in their arguments")
    add(
        "--load-pass-plugin",
        action="append",
        default=[],
        metavar="FILE.py",
        help="run a Python file, whose hlox.register_pass passes then become flags",
    )
    add("--list-passes", action="store_true", help="list hlox's passes, and those of plugins")
    add("--split-input-file", action="store_true", help=f"treat each part between {_MARKER} alone")
    add("--verify-diagnostics", action="store_true", help="check errors against expected-error")
    add("--mlir-print-ir-after-all", action="store_true", help="on standard error")
    add("--mlir-print-ir-after", action="append", default=[], metavar="PASS", help="likewise")
    add("--mlir-print-debuginfo", action="store_true", help="print locations")
    add("--mlir-print-op-generic", action="store_true", help="print ops in MLIR's generic form")
    add("--emit-bytecode", action="store_true", help="write MLIR's bytecode instead of text")
    add("--mlir-timing", action="store_true", help="report the time of each pass")
    add("--mlir-disable-threading", action="store_true", help="always so: passes use one thread")
    group = parser.add_argument_group("passes, which run in the order given")
    for name in _passes_in_order():
        summary = PASSES[name].summary.replace("%", "%%")
        group.add_argument(
            f"--{name}", dest="passes", action="append_const", const=name, help=summary
        )
    return run_tool(parser, _run, argv)


def _passes_in_order() -> list[str]:
    return list(dict.fromkeys([*stage_passes("llvm", Options(named_target(None))), *PASSES]))


def _load_plugin(path: str) -> None:
    """As Python runs a script, but not as `__main__`: it can import the files beside it."""
    source = read_file(path)
    if b"\0" in source:
        raise hlox.InvalidArgument(f"the plugin {path} must be a Python file")
    sys.path.append(os.path.dirname(os.path.abspath(path)))
    plugin = types.ModuleType(f"hlox_plugin_{Path(path).stem}")
    plugin.__file__, sys.modules[plugin.__name__] = path, plugin
    try:
        exec(compile(source, path, "exec"), vars(plugin))
    except Exception as error:
        raise failure_of(f"the plugin {path}", error) from None


def _run(args: argparse.Namespace) -> int:
    for path in args.load_pass_plugin:
        _load_plugin(path)
    if args.list_passes:
        summaries = {name: PASSES[name].summary for name in _passes_in_order()}
        summaries |= {name: summary_of(run) for name, run in USERS_PASSES.items()}
        for name, summary in summaries.items():
            print(f"--{name:<{max(map(len, summaries))}}  {summary}")
        return 0
    passes = [name for text in args.passes for name in split_pipeline(text)]
    for name in passes:
        check_pass(name)
    threads = 1 if args.plain_loops else thread_count(args.threads)
    options = Options(
        named_target(args.target_cpu, args.target_triple),
        threads,
        tuned=not args.plain_loops,
        flush_denormals=flushes_denormals(args.flush_denormals),
        contract=contracts(args.contract),
    )
    data, filename = read_program(args.file)
    times: dict[str, float] = {}

    def after(name: str, session: Session, seconds: float) -> None:
        times[name] = times.get(name, 0.0) + seconds
        wanted = args.mlir_print_ir_after_all or name in ",".join(args.mlir_print_ir_after).split(
            ","
        )
        if wanted and name in (*passes, *PASSES):
            print(f"// -----// IR Dump After {name} //----- //", file=sys.stderr)
            print(session.text(args.mlir_print_debuginfo), file=sys.stderr)

    load = loader(args)
    outputs, failed = [], False
    for part in _split(data) if args.split_input_file else [data]:
        errors: list[hlox.Error] = []
        try:
            if args.in_place:
                options = replace(options, aliases=flat_aliases(load(part, filename)))
            session = Session(part, filename, options, load, after, args.shapes)
            session.run(passes)
            outputs.append(_output(session, args))
        except hlox.Error as error:
            errors.append(error)
            outputs.append(b"")
        if args.verify_diagnostics:
            text = part.decode(errors="replace")
            errors = unmet_expectations(text, filename, errors[0] if errors else None)
        for problem in errors:
            report(problem, "xla-opt")
            failed = True
    output = f"{_MARKER}\n".encode().join(outputs)
    if args.output == "-":
        sys.stdout.buffer.write(output)
    elif not failed:
        write_file(args.output, output)
    if args.mlir_timing:
        _print_times(times)
    return int(failed)


def _output(session: Session, args: argparse.Namespace) -> bytes:
    generic, bytecode = args.mlir_print_op_generic, args.emit_bytecode
    if not generic and not bytecode:
        return session.emit(args.emit, args.mlir_print_debuginfo).encode(errors="backslashreplace")
    if args.emit not in (None, *MLIR_FORMS):
        flag = "--emit-bytecode" if bytecode else "--mlir-print-op-generic"
        raise hlox.InvalidArgument(f"{flag} needs MLIR, which --emit={args.emit} is not")
    text = session.emit(args.emit, bytecode or args.mlir_print_debuginfo)
    return converted(text, generic=generic, bytecode=bytecode, locations=args.mlir_print_debuginfo)


def _split(data: bytes) -> Iterator[bytes]:
    """Each part, after enough empty lines to keep its line numbers."""
    line = 0
    for part in re.split(rb"(?m)^%b[ \t\r]*$" % _MARKER.encode(), data):
        yield b"\n" * line + part
        line += part.count(b"\n")


def _print_times(times: dict[str, float]) -> None:
    total = sum(times.values())
    print(f"Execution time report\n  Total Execution Time: {total:.4f} seconds\n", file=sys.stderr)
    print("  ----Wall Time----  ----Name----", file=sys.stderr)
    for name, seconds in [*times.items(), ("Total", total)]:
        print(f"  {seconds:8.4f} ({seconds / (total or 1):6.1%})  {name}", file=sys.stderr)
