"""The memory that attention and padded convolutions take. networks.hlo has their plans."""

import jax
import pytest
from jax import lax

from compiling import checked, kinds, whole_numbers


def test_attention_keeps_the_scores_of_a_block_of_queries():
    def f(q, k, x, w):
        return jax.nn.softmax(q @ k.transpose(0, 2, 1) / 64) @ (x @ w)

    inputs = whole_numbers("f32[2,600,16]", "f32[2,1009,16]", "f32[2,1009,160]", "f32[160,16]")
    code = checked(f, *inputs, tolerance=1e-3, threads=1)
    assert kinds(code) == ["contraction", "rows"] and code.workspace_bytes < 600 * 1009 * 4


@pytest.mark.parametrize("groups", [1, 37])
def test_a_convolution_writes_inside_the_padding_of_the_next(groups):
    def convolved(x, kernel, padding, groups=1):
        labels = ("NHWC", "HWIO", "NHWC")
        return lax.conv_general_dilated(x, kernel, (1, 1), padding, None, None, labels, groups)

    def f(x, first, second):
        return convolved(
            jax.nn.relu(convolved(x, first, "VALID")), second, ((2, 1), (0, 1)), groups
        )

    checked(f, *whole_numbers("f32[2,23,29,11]", "f32[1,1,11,37]", f"f32[3,3,{37 // groups},37]"))
