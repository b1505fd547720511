"""Each `?` may be fixed or bounded, and the program gives what MLIR gives at the sizes of a run."""

import numpy as np
import pytest

import hlox
from foreign_linalg import load, ops_of, parts_of, scheduled, upstream_result
from hlox_dialect import reference
from support import assert_same, random_array

PROGRAMS = parts_of("dynamic.mlir")


@pytest.mark.parametrize("name", PROGRAMS)
def test_fixed_and_bounded_sizes(name):
    text = PROGRAMS[name]
    bounded = hlox.compile(scheduled(text, ["f32[<=5,<=9]"] * 2), cache=False)
    for sizes in ((5, 9), (1, 3), (3, 7)):
        arguments = [random_array(f"f32{list(sizes)}", seed, whole=3) for seed in range(2)]
        fixed = scheduled(text, [sizes] * 2)
        expected = upstream_result(text, arguments, fixed.result_shape)
        assert_same(reference.evaluate(fixed._function, arguments), expected)
        assert_same(bounded(*arguments), expected)


def test_a_bounded_window_is_still_a_convolution():
    (text,) = (text for name, text in PROGRAMS.items() if "convolution" in name)
    assert ops_of(scheduled(text, ["f32[<=5,<=9]"] * 2))["convolution"] == 1


def test_bounded_axes_that_must_agree_are_checked():
    product = hlox.compile(scheduled(PROGRAMS["a product"], ["f32[<=5,<=9]"] * 2), cache=False)
    with pytest.raises(hlox.Error, match=r"test.mlir:\d+:\d+: .* must have the same size"):
        product(np.ones((2, 3), "f4"), np.ones((2, 4), "f4"))


def test_what_is_not_scheduled_takes_fixed_sizes_only():
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %r = math.erfc %x : tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    assert hlox.compile(load(text, [(3,)])[0], cache=False)(np.zeros(3, "f4")).tolist() == [1] * 3
    with pytest.raises(hlox.Unimplemented, match="needs fixed sizes"):
        load(text, ["f32[<=3]"])
