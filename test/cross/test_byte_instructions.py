"""Products of bytes on Arm's dot and matrix instructions, under qemu."""

import numpy as np
import pytest

import hlox
from c_callers import C99, run_c
from hlox import ops

pytestmark = pytest.mark.cross

MAIN = """#include <stdio.h>
#include "model.h"
int main(void) {
  static TYPE x[37 * 68];
  static int32_t y[37 * 43];
  for (int i = 0; i < 37 * 68; i++) x[i] = (TYPE)(i * 77);
  if (model(x, y, NULL)) return 1;
  for (int i = 0; i < 37 * 43; i++) printf("%d ", y[i]);
  return 0;
}
"""


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("cpu", ["neoverse-n1", "neoverse-n2"])
@pytest.mark.parametrize(("type", "c_type"), [("u8", "uint8_t"), ("s8", "int8_t")])
def test_bytes_times_weights(tmp_path, type, c_type, cpu, is_constant):
    weights, b = np.random.default_rng(0).integers(-128, 128, (68, 43), "i1"), hlox.Builder()
    x = b.parameter(0, f"{type}[37,68]")
    right = b.constant(weights) if is_constant else ops.transpose(x, (1, 0))
    product = b.build(ops.dot(x, right, preferred_element_type="s32"))
    hlox.export(product, tmp_path, threads=1, target_cpu=cpu)
    printed = run_c(
        tmp_path,
        MAIN.replace("TYPE", c_type).replace("43", "43" if is_constant else "37"),
        "libmodel.a",
        compiler=["aarch64-linux-gnu-gcc", *C99[1:], "-static"],
        runner=["qemu-aarch64", "-cpu", "max"],
    )
    values = (np.arange(37 * 68) * 77).astype(x.shape.element_type.dtype).reshape(37, 68)
    expected = values.astype("i4") @ (weights if is_constant else values.T)
    assert list(map(int, printed.split())) == expected.ravel().tolist()
