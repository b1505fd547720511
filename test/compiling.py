"""Compiles JAX functions, to check their values and look at the kernels that they become."""

import tempfile
from pathlib import Path

import jax
import numpy as np

import hlox
from hlox_dialect import reference
from hlox_lowering import pipeline
from hlox_lowering.native import llvm
from hlox_lowering.options import Options
from hlox_lowering.target import named_target
from support import assert_same, random_array


def whole_numbers(*shapes, limit=3):
    """Inputs whose sums and products are exact in any order."""
    return [random_array(shape, seed, whole=limit) for seed, shape in enumerate(shapes)]


def traced(function, *arguments):
    with jax.enable_x64(any(x.itemsize >= 8 for x in arguments)):
        text = (
            jax.jit(function, keep_unused=True)
            .lower(*arguments)
            .compiler_ir("hlo")
            .as_hlo_text(True)
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "traced.hlo")
        path.write_text(text)
        return hlox.load(path)


def checked(function, *arguments, tolerance=0.0, threads=2, **options):
    """What the compiler reports, once its code has given the reference's results."""
    computation, before = traced(function, *arguments), [x.copy() for x in arguments]
    executable = hlox.compile(computation, threads=threads, cache=False, **options)
    expected = reference.evaluate(computation._function, arguments)
    assert_same(executable(*arguments), expected, rtol=tolerance, atol=tolerance)
    for argument, original in zip(arguments, before, strict=True):
        np.testing.assert_array_equal(argument, original)
    return executable._code


def kinds(code):
    return [kernel.kind for kernel in code.kernels]


def llvm_ir(function, *arguments, cpu):
    options = Options(named_target(cpu))
    return pipeline.lower(traced(function, *arguments)._function, options).llvm_ir


def assembly(function, *arguments, cpu):
    return llvm.assembly(llvm_ir(function, *arguments, cpu=cpu), named_target(cpu))
