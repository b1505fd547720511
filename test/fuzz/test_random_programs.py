"""Tuned code and plain loops agree with the reference on random programs.

For a long run: HLOX_FUZZ_EXAMPLES=5000 HLOX_FUZZ_SEED=7 pytest -s test/fuzz
"""

import os
import platform

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from fuzz.programs import Recipe, generate, shrink
from fuzz.scope import SCALES
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import ELEMENT_TYPES
from hlox_dialect.mlir_text import print_functions

EXAMPLES = int(os.environ.get("HLOX_FUZZ_EXAMPLES", 24))
SEED = int(os.environ.get("HLOX_FUZZ_SEED", 0))
OLDER_CPUS = ["x86-64-v3", "x86-64-v2"] if platform.machine() == "x86_64" else []

recipes = st.builds(
    Recipe, st.integers(0, 2**32), st.sampled_from(list(SCALES)), st.integers(2, 20)
)
tunings = st.fixed_dictionaries(
    {
        "threads": st.sampled_from([2, 1]),
        "target_cpu": st.sampled_from([None, None, *OLDER_CPUS]),
        "aliasing": st.integers(0, 99) | st.none(),
    }
)


def reproducer(program, options, folder):
    """Shrinks a failing program and saves it with its inputs."""
    program = shrink(program, **options)
    function, arguments = program.bound()
    text = print_functions([function])
    (folder / "program.mlir").write_text(text)
    for i, argument in enumerate(arguments):
        np.save(folder / f"input{i}.npy", argument)
    lines = "\n".join(line[:300] for line in text.splitlines())
    return f"{options}: {program.failure(**options)!s:.1500}\n{lines}\nSaved in {folder}"


@seed(SEED)
@settings(
    max_examples=EXAMPLES,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # Shrinking the graph gets much further than shrinking its seed.
    suppress_health_check=list(HealthCheck),
)
@given(recipe=recipes, tuning=tunings)
def test_compiled_code_agrees_with_the_reference(tmp_path_factory, recipe, tuning):
    print(recipe, tuning, flush=True)  # So that even a crash names its program.
    program = generate(recipe)
    for options in ({"optimize": False, "aliasing": tuning["aliasing"]}, tuning):
        if program.failure(**options):
            report = reproducer(program, options, tmp_path_factory.mktemp("reproducer"))
            pytest.fail(f"generate({recipe}) with {report}", pytrace=False)


def test_programs_cover_every_op_and_type():
    functions = [generate(Recipe(seed, "tiny", 20)).bound()[0] for seed in range(600)]
    nodes = [node for function in functions for node in function.nodes]
    assert {node.op for node in nodes} == set(OPS) - {
        "call_out",
        "end_effects",
        "matrix_routine",
        "rng_get_and_update_state",
        "uninitialized",
    }
    types = {node.shape.element_type for node in nodes if node.shape.is_array}
    assert types == set(ELEMENT_TYPES.values())
