"""Programs and helpers for the tests of running, caching and exporting."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import hlox
from hlox import ops
from hlox._importers.hlo.parser import parse_hlo
from hlox_dialect import reference
from support import random_array

#: Steps a generator until it reaches its argument, which for 0 is never.
SEARCH = """
more {
  s = (u32[], u32[]) parameter(0)
  x = u32[] get-tuple-element(s), index=0
  goal = u32[] get-tuple-element(s), index=1
  ROOT r = pred[] compare(x, goal), direction=NE
}
step {
  s = (u32[], u32[]) parameter(0)
  x = u32[] get-tuple-element(s), index=0
  goal = u32[] get-tuple-element(s), index=1
  five = u32[] constant(5)
  next = u32[] multiply(x, five)
  ROOT r = (u32[], u32[]) tuple(next, goal)
}
ENTRY search {
  goal = u32[] parameter(0)
  one = u32[] constant(1)
  start = (u32[], u32[]) tuple(one, goal)
  end = (u32[], u32[]) while(start), condition=more, body=step
  ROOT r = u32[] get-tuple-element(end), index=0
}
"""


def hlo(text):
    return parse_hlo(text, "test.hlo")


def built(body, *shapes):
    builder = hlox.Builder("program")
    root = body(*(builder.parameter(i, shape, f"p{i}") for i, shape in enumerate(shapes)))
    return builder.build(root)


def layer(rows=97, width=131, seed=0):
    """tanh(x @ weights) @ weights: it has a large constant, a temporary, and work for threads."""
    weights = random_array(f"f32[{width},{width}]", seed) / np.float32(width**0.5)
    builder = hlox.Builder("layer")
    x, w = builder.parameter(0, f"f32[{rows},{width}]", "x"), builder.constant(weights)
    return builder.build(ops.dot(ops.tanh(ops.dot(x, w)), w))


def example_of(computation, seed=0, scale=None):
    """Random arguments, and the reference's result for them."""
    arguments = [random_array(x, seed + i) for i, x in enumerate(computation.parameter_shapes)]
    if scale is not None:
        arguments = [x * scale for x in arguments]
    return arguments, reference.evaluate(computation._function, arguments)


def run_python(source, *arguments, **environment):
    """Runs a script in a new process that can import this module, and returns what it prints."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **environment},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def thread_count():
    return len(os.listdir("/proc/self/task"))


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
