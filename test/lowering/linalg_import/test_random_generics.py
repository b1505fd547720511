"""Random `linalg.generic` ops, with maps and bodies that hlox never writes, against upstream."""

import os
import random
import re

import pytest
from mlir import ir

from foreign_linalg import (
    check_against_upstream,
    compiled,
    run_passes,
    scheduled,
    upstream_result,
    whole_arguments,
)
from hlox_dialect.reference import evaluate
from support import assert_same

BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"]


def random_index(rng, sizes):
    """An affine expression, and a size that it stays below."""
    if rng.random() < 0.1:
        return str(offset := rng.randrange(3)), offset + 1
    terms, extent = [], 1
    for loop in rng.sample(range(len(sizes)), min(rng.choice([1, 1, 1, 2, 2, 3]), len(sizes))):
        step, last = rng.choice([1, 1, 1, 2, 3]), sizes[loop] - 1
        terms.append(f"{f'({last} - d{loop})' if rng.random() < 0.1 else f'd{loop}'} * {step}")
        extent += last * step
    offset = rng.choice([0, 0, 0, 2])
    text, extent = " + ".join([*terms, str(offset)]), extent + offset
    if rng.random() < 0.15:
        base = rng.randint(2, 4)
        return rng.choice([(f"({text}) floordiv {base}", extent), (f"({text}) mod {base}", base)])
    return text, extent + rng.choice([0, 0, 1, 3])


def size_of(text, extent, sizes):
    """An index that simplifies to a loop must walk all of its axis."""
    loops = ", ".join(f"d{k}" for k in range(len(sizes)))
    with ir.Context(load_on_create_dialects=[]):
        (index,) = ir.Attribute.parse(f"affine_map<({loops}) -> ({text})>").value.results
        return sizes[index.position] if isinstance(index, ir.AffineDimExpr) else extent


def random_operands(rng, sizes, outputs):
    """The maps and shapes of the inputs, then of the outputs. Each loop is some axis by itself."""

    def along(loops):
        axes = [(f"d{loop}", sizes[loop]) for loop in rng.sample(loops, len(loops))]
        if rng.random() < 0.2:
            axes.insert(rng.randint(0, len(axes)), ("0", 1))
        return axes

    loops = list(range(len(sizes)))
    parallel = [loop for loop in loops if rng.random() < 0.6]
    weights = [loop for loop in loops if loop not in parallel or rng.random() < 0.3]
    read = [random_index(rng, sizes) for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.4:  # Windows, which random indices seldom make.
        read, taps = [], [loop for loop in loops if loop not in parallel]
        for loop in parallel:
            stride, dilation = rng.randint(1, 2), rng.randint(1, 2)
            text, extent = f"d{loop} * {stride}", (sizes[loop] - 1) * stride + rng.randint(1, 3)
            if taps and rng.random() < 0.6:
                tap = taps.pop()
                text, extent = f"{text} + d{tap} * {dilation}", extent + (sizes[tap] - 1) * dilation
            read.append((text, extent))
        read += along(taps)
        rng.shuffle(read)
    read = [(text, size_of(text, extent, sizes)) for text, extent in read]
    return parallel, [read, along(weights), *(along(parallel) for _ in range(outputs))]


def random_body(rng, rank, outputs):
    lines = [f"%i = linalg.index {rng.randrange(rank)} : index"]
    lines += ["%counter = arith.index_cast %i : index to i32", "%five = arith.constant 5 : i32"]

    def apply(op, a, b):
        lines.append(f"%v{len(lines)} = arith.{op} {a}, {b} : i32")
        return f"%v{len(lines) - 1}"

    def term(values):
        x = rng.choice(values)
        for _ in range(rng.choice([0, 0, 1, 2])):
            x = apply(rng.choice(BINARY), x, rng.choice([*values, "%five"]))
        return x

    totals, results = [f"%x{2 + n}" for n in range(outputs)], []
    for total in totals:
        match rng.randrange(5):
            case 0 | 1:
                results.append(apply("addi", total, apply("muli", term(["%x0"]), term(["%x1"]))))
            case 2:
                pair = rng.sample([total, term(["%x0", "%x0", "%x1", "%counter"])], 2)
                results.append(apply(rng.choice(BINARY), *pair))
            case 3:
                wins = apply(f"cmpi {rng.choice(['sgt', 'sle', 'ult'])},", "%x0", totals[0])
                new = "%x0" if total == totals[0] else "%counter"
                results.append(apply(f"select {wins},", new, total))
            case _:
                results.append(term(["%x0", "%x1", *totals]))
    return [*lines, f"linalg.yield {', '.join(results)} : {', '.join(['i32'] * outputs)}"]


def random_generic(seed):
    rng = random.Random(seed)
    sizes = [rng.choice([1, 2, 3, 4, 5, 11]) for _ in range(rng.randint(1, 4))]
    outputs, loops = rng.choice([1, 1, 2]), ", ".join(f"d{k}" for k in range(len(sizes)))
    parallel, operands = random_operands(rng, sizes, outputs)
    types = [f"tensor<{''.join(f'{size}x' for _, size in axes)}i32>" for axes in operands]
    maps = [f"affine_map<({loops}) -> ({', '.join(x for x, _ in axes)})>" for axes in operands]
    kinds = ['"parallel"' if loop in parallel else '"reduction"' for loop in range(len(sizes))]
    outs, names = ", ".join(types[2:]), ", ".join(f"%r{n}" for n in range(outputs))
    starts = [
        f"%s{n} = arith.constant dense<{rng.choice([0, 0, -2])}> : {type}"
        for n, type in enumerate(types[2:], 2)
    ]
    inits = ", ".join(f"%{'a' if rng.random() < 0.3 else 's'}{2 + n}" for n in range(outputs))
    arguments = ", ".join(f"%a{n}: {x}" for n, x in enumerate(types))
    return "\n".join(
        [
            f"func.func @main({arguments}) -> ({outs}) {{",
            *starts,
            f"{names} = linalg.generic {{indexing_maps = [{', '.join(maps)}],",
            f"iterator_types = [{', '.join(kinds)}]}}",
            f"ins(%a0, %a1 : {', '.join(types[:2])}) outs({inits} : {outs}) {{",
            f"^body({', '.join(f'%x{n}: i32' for n in range(len(types)))}):",
            *random_body(rng, len(sizes), outputs),
            f"}} -> ({outs})",
            f"return {names} : {outs} }}",
        ]
    )


FIRST = int(os.environ.get("HLOX_FUZZ_SEED", 0)) * 100_000
SEEDS = range(FIRST, FIRST + int(os.environ.get("HLOX_FUZZ_EXAMPLES", 200)))


@pytest.mark.matrix
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_generic(seed):
    check_against_upstream(text := random_generic(seed), what=text)


def with_open_sizes(text):
    """Every size is a `?`, but for those of the constants, which are cast."""

    def opened(part):
        return re.sub(r"(?<=[<x])\d+(?=x)", "?", part)

    def line(old):
        if constant := re.fullmatch(r"(%s\d) = (.* : (tensor.*))", old):
            name, value, type = constant.groups()
            return f"{name}_ = {value}\n{name} = tensor.cast {name}_ : {type} to {opened(type)}"
        return opened(old)

    return "\n".join(map(line, text.splitlines()))


@pytest.mark.matrix
@pytest.mark.parametrize("seed", SEEDS)
def test_the_same_on_bounded_axes_and_on_memrefs(seed):
    text, rng = random_generic(seed), random.Random(seed)
    static = scheduled(text)
    arguments = whole_arguments(static)
    expected = upstream_result(text, arguments, static.result_shape)
    bounds = [
        [f"<={n + rng.randrange(3)}" if n > 1 and rng.random() < 0.6 else str(n) for n in x.shape]
        for x in arguments
    ]
    shapes = [f"s32[{','.join(axes)}]" for axes in bounds]
    assert_same(compiled(with_open_sizes(text), shapes=shapes)(*arguments), expected, what=text)
    with ir.Context():
        module = ir.Module.parse(text)
        run_passes(module, "one-shot-bufferize{bufferize-function-boundaries}")
    found = evaluate(scheduled(str(module))._function, arguments)
    if isinstance(found, tuple):  # Parameters that are written but not returned come last.
        found = found[: len(expected)] if isinstance(expected, tuple) else found[0]
    assert_same(found, expected, what=text)
