"""xla-run: compiles a program and runs it."""

import argparse
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import hlox
from hlox._debugging import files
from hlox._debugging.bisection import MismatchSearch, first_nan
from hlox._debugging.checking import Checker, has_nan
from hlox._debugging.inputs import random_arguments
from hlox._debugging.profiles import duration, kernel_table, main_ops, source_lines
from hlox._debugging.timing import time_calls
from hlox_dialect.reference import Value, evaluate
from hlox_tools.common import Parser, load_computation, run_tool

_MAX_PRINTED = 1000


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser("xla-run", "Compiles a program, runs it, and prints or saves its result.")
    add = parser.add_argument
    add(
        "--input",
        nargs="+",
        action="extend",
        metavar="FILE",
        help=".npy, .npz or .pb files, whose arrays go to the parameters in order; default: random",
    )
    add("--seed", type=_not_negative(int), default=0, metavar="N", help="of the random inputs")
    add("-o", "--output", metavar="FILE", help="save the result as .npy, .npz or .pb")
    add("--check", action="store_true", help="compare with the reference interpreter")
    add("--rtol", type=_not_negative(float), metavar="X", help="the relative error allowed")
    add("--atol", type=_not_negative(float), metavar="X", help="the absolute error allowed")
    add("--benchmark", action="store_true", help="time compiling and running")
    add("--profile", action="store_true", help="time each kernel")
    add("--profile-rows", type=int, default=20, metavar="N", help="the lines that --profile prints")
    add("--bisect", action="store_true", help="find the instruction that leaves the reference")
    add("--nans", action="store_true", help="find the first instruction that holds a NaN")
    add(
        "--reproducer",
        metavar="DIR",
        default="reproducer",
        help="where --bisect and --nans write what they find; default: reproducer",
    )
    return run_tool(parser, _run, argv)


def _not_negative(kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be 0 or more, got {text}")
        return kind(text)

    return number


def _run(args: argparse.Namespace) -> int:
    computation = load_computation(args, args.input)
    function = computation._function
    if args.output:
        files.check_output(args.output, computation.result_shape)
    if args.input:
        arguments = files.read_arguments(args.input, computation)
    else:
        arguments = random_arguments(function, args.seed)
    compile = partial(
        hlox.compile,
        threads=args.threads,
        optimize=not args.plain_loops,
        target_cpu=args.target_cpu,
        flush_denormals=args.flush_denormals,
        contract=args.contract,
    )
    start = time.perf_counter()
    executable = compile(computation, cache=not args.benchmark)
    compile_seconds = time.perf_counter() - start
    try:
        result = executable.execute(arguments)
    except hlox.Error as error:
        if args.input or not arguments or type(error) is not hlox.Error:
            raise
        hint = (
            "the inputs were random, which the program may not allow; give real ones with --input"
        )
        raise hlox.Error(f"{error.message}\nnote: {hint}", error.location) from None
    checker = Checker(args.rtol, args.atol)

    if args.output:
        files.write_result(args.output, result)
    elif result.shape == hlox.Shape.tuple_of(()):
        pass  # The program's own prints are all of its output.
    elif not (args.check or args.benchmark or args.profile or args.bisect or args.nans):
        _print_result(result)
    if args.benchmark:
        timing = time_calls(partial(executable, *arguments))
        print(f"compile: {duration(compile_seconds)}")
        print(
            f"run: {duration(timing.median)} median, {duration(timing.best)} best, "
            f"of {timing.calls} calls"
        )
    if args.profile:
        _print_profile(executable, arguments, max(1, args.profile_rows))
    if args.bisect or args.nans:
        search = MismatchSearch(partial(compile, cache=False), checker)
        if _bisect(args, computation, arguments, result, search):
            return 1
    if args.check:
        expected = evaluate(function, arguments)
        specs = checker.check(function, expected, result.to_numpy())
        print("check passed: the result matches the reference")
        for number, (array, spec) in enumerate(zip(files.arrays_in(expected), specs, strict=True)):
            bounds = f"within {spec.rel:.2g} relative or {spec.abs:.2g} absolute"
            note = ", but holds NaN, which checks little" if has_nan(array) else ""
            shape = hlox.Shape.array(array.dtype, array.shape)
            print(f"  result {number}: {shape} {bounds if spec.rel or spec.abs else 'exact'}{note}")
    return 0


def _print_result(result: hlox.Literal) -> None:
    """In XLA's format, but for large arrays, of which NumPy shows the corners."""
    if all(array.size <= _MAX_PRINTED for array in files.arrays_in(result.to_numpy())):
        print(result)
    elif result.shape.is_tuple:
        for element in result:
            _print_result(element)
    else:
        print(result.shape, np.array2string(result.to_numpy(), threshold=_MAX_PRINTED), sep="\n")


def _print_profile(executable: hlox.Executable, arguments: list[Value], rows: int) -> None:
    """Equal kernels share a line, which names the ops of the first."""
    labels: dict[str, str] = {}
    labelled = []
    for row in executable._profile(*arguments):
        place = f" at {lines}" if (lines := source_lines(row.kernel)) else ""
        label = f"{row.kernel.name}{place}: {', '.join(main_ops(row.kernel))}"
        is_loop = row.kernel.kind == "while"
        labelled.append((label if is_loop else labels.setdefault(row.kernel.name, label), row))
    print(*kernel_table(labelled, limit=rows), sep="\n")


def _bisect(
    args: argparse.Namespace,
    computation: hlox.Computation,
    arguments: list[Value],
    result: hlox.Literal,
    search: MismatchSearch,
) -> bool:
    """Reports the instruction at fault, and says whether there is one."""
    function = computation._function
    culprit = first_nan(function, arguments) if args.nans else None
    fault, flags = "is the first to hold a NaN", "--nans"
    # A NaN that only the compiled code makes is a mismatch.
    if culprit is None and (not args.nans or has_nan(result.to_numpy())):
        culprit = search.find(function, arguments)
        fault, flags = "is the first to leave the reference", _check_flags(args)
    if culprit is None:
        print("no instruction holds a NaN" if args.nans else "the result matches the reference")
        return False
    node = culprit.node
    name = f"%{node.name} = " if node.name else ""
    print(f"{node.location or args.file}: {name}{node.shape} {node.op} {fault}")
    for where in reversed(culprit.context):
        print(f"  in {where}")
    program, inputs = culprit.save(Path(args.reproducer))
    print(f"to reproduce: xla-run {program} --input {inputs} {flags}")
    return True


def _check_flags(args: argparse.Namespace) -> str:
    values = {key: vars(args)[key] for key in ("rtol", "atol", "threads", "target_cpu")}
    flags = [f"--{k.replace('_', '-')}={v}" for k, v in values.items() if v is not None]
    flags += ["--contract"] * bool(args.contract)
    return " ".join(["--check", *flags, *["--plain-loops"] * args.plain_loops])
