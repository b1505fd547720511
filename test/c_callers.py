"""Builds and runs C programs that call exported libraries."""

import ctypes
import subprocess

import numpy as np

from hlox_lowering.llvm_api import installation
from running import example_of, hlo
from support import assert_same

C99 = ["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]

#: Narrow floats, for which LLVM would call helpers that are not in libc or libm.
NARROW_FLOATS = """
ENTRY narrow {
  a = bf16[37] parameter(0)
  b = f16[37] parameter(1)
  square = bf16[37] multiply(a, a)
  other = f16[37] convert(square)
  sum = f16[37] add(other, b)
  wide = f64[37] convert(sum)
  third = f64[37] multiply(wide, wide)
  back = bf16[37] convert(third)
  half = f16[37] convert(third)
  ROOT r = (bf16[37], f16[37], bf16[37], f16[37]) tuple(square, sum, back, half)
}
"""


def narrow_floats():
    return hlo(NARROW_FLOATS)


def run(*command, folder=None):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
    return done.stdout


def run_c(folder, source, *link, compiler=C99, runner=()):
    (folder / "main.c").write_text(source)
    run(*compiler, "main.c", *link, "-lm", "-pthread", "-o", "main", folder=folder)
    return run(*runner, "./main", folder=folder)


def load(path):
    return ctypes.CDLL(str(path))


def call(function, *arrays):
    """Calls an entry of a loaded library, with no workspace."""
    return function(*(ctypes.c_void_p(array.ctypes.data) for array in arrays), None)


def symbols(path, *flags):
    listing = run(installation() / "bin" / "llvm-nm", "--just-symbol-name", *flags, path)
    return {line for line in listing.split() if not line.endswith(":")}


def check_from_c(folder, computation, types, *link, atol=0.0, scale=None, **how):
    """Calls `model`, with a workspace and without, on buffers of these C types."""
    arguments, expected = example_of(computation, scale=scale)
    results = expected if isinstance(expected, tuple) else (expected,)
    arrays = [*arguments, *results]
    (folder / "input").write_bytes(b"".join(x.tobytes() for x in arguments))
    names = [f"buffer{i}" for i in range(len(arrays))]
    declarations = "".join(
        f"static {type} {name}[{array.nbytes} / sizeof({type})];\n"
        for type, name, array in zip(types, names, arrays, strict=True)
    )
    reads = " + ".join(f"fread({x}, sizeof {x}, 1, in)" for x in names[: len(arguments)])
    writes = "".join(
        f"fwrite({x}, sizeof {x}, 1, out); memset({x}, 0, sizeof {x});"
        for x in names[len(arguments) :]
    )
    source = f"""
        #include "model.h"
        #include <stdio.h>
        #include <string.h>
        {declarations}
        static char workspace[MODEL_WORKSPACE_BYTES + 1];
        int main(void) {{
          FILE *in = fopen("input", "rb"), *out = fopen("output", "wb");
          if ({reads} != {len(arguments)}) return 10;
          for (int own = 0; own < 2; own++) {{
            if (model({", ".join(names)}, own ? workspace + 1 : NULL)) return 11;
            {writes}
          }}
          return fclose(out);
        }}\n"""
    run_c(folder, source, *link, **how)
    with (folder / "output").open("rb") as output:
        for result in results * 2:
            actual = np.frombuffer(output.read(result.nbytes), result.dtype)
            assert_same(actual.reshape(result.shape), result, atol=atol)
