"""JAX's own tools describe hlox's code."""

import gzip
import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("backend")

X = np.ones((300, 300), "f4")


def sorted_product(x):
    y = jax.lax.fori_loop(0, 3, lambda _, y: y @ x / 300, x)
    return jnp.sort(y)


def test_memory_and_cost_are_those_of_our_kernels():
    compiled = jax.jit(sorted_product).lower(X).compile()
    memory, cost = compiled.memory_analysis(), compiled.cost_analysis()
    assert X.nbytes <= memory.temp_size_in_bytes < 8 * X.nbytes
    assert memory.argument_size_in_bytes == X.nbytes and memory.generated_code_size_in_bytes
    assert memory.peak_memory_in_bytes >= 2 * X.nbytes
    assert 2 * 300**3 <= cost["flops"] < 3 * 300**3
    assert 3 * X.nbytes <= cost["bytes accessed"] < 20 * X.nbytes


def test_a_trace_names_each_kernel(tmp_path):
    earlier = jax.jit(sorted_product)
    want = np.asarray(earlier(X))
    with jax.profiler.trace(tmp_path):
        assert (np.asarray(earlier(X)) == want).all()
        jnp.tanh(X).block_until_ready()
    (file,) = tmp_path.glob("**/*.trace.json.gz")
    events = [
        x for x in json.loads(gzip.decompress(file.read_bytes()))["traceEvents"] if "dur" in x
    ]

    def find(*words):
        (event,) = (x for x in events if all(word in x["name"] for word in words))
        return event["ts"], event["ts"] + event["dur"]

    line = sorted_product.__code__.co_firstlineno
    product = find(f"test_tools.py:{line + 1} ", "dot", "(3 times)")
    sort = find(f"test_tools.py:{line + 2} ", "sort")
    tanh = find("test_tools.py:", " tanh")
    assert 0 < product[0] < product[1] <= sort[0] + 0.01 < sort[1] < tanh[0]
    xlas = [x for x in events if x["name"].startswith("custom-call")]
    assert any(x["ts"] <= product[0] and sort[1] <= x["ts"] + x["dur"] for x in xlas)
