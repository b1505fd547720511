"""Counter-based random numbers: published answers for the bits, and their distributions."""

import numpy as np
import pytest
from scipy import stats

import hlox
from building import build, check
from hlox import lib, ops

KEY = np.uint64(0x299F31D0_A4093822)
GENERATORS = {
    "three_fry": (lib.three_fry_bit_generator, np.uint64(5)),
    "philox": (lib.philox_bit_generator, np.uint64([2**64 - 7, 1])),
}


def u64(*values):
    return np.array(values, np.uint64)


def test_the_known_answers_of_random123():
    def draws(key, counter, other_key, other_counter):
        philox = lib.philox_bit_generator(key, counter, "f32[4]")
        three_fry = lib.three_fry_bit_generator(other_key, other_counter, "s32[2]")
        return [
            (philox.value, np.uint32([0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1])),
            (philox.state, u64(0x85A308D3_243F6A89, 0x03707344_13198A2E)),
            (three_fry.value, np.uint32([0xC4923A9C, 0x483DF7A0])),
            (three_fry.state, np.uint64(0x85A308D3_243F6A89)),
        ]

    digits_of_pi = u64(0x85A308D3_243F6A88, 0x03707344_13198A2E)
    check(draws, KEY, digits_of_pi, digits_of_pi[1], digits_of_pi[0])


def test_a_counter_skips_blocks_and_carries():
    def body(key, counter):
        skipped = lib.philox_increase_counter(counter, 9)
        later = lib.philox_bit_generator(key, skipped, "u32[4]").value
        whole = lib.philox_bit_generator(key, counter, "u32[40]").value
        return [(skipped, u64(2, 2)), (later == whole[36:], [True] * 4)]

    check(body, KEY, GENERATORS["philox"][1])


def test_a_scrambled_seed_is_one_block_under_a_fixed_key():
    def body(seed):
        state, key = lib.scramble_philox_key(seed)
        fixed, halves = (
            seed.builder.constant(x) for x in (np.uint64(0x02461E293EC8F720), u64(7, 3))
        )
        block = lib.philox_bit_generator(fixed, halves, "u64[2]").value
        return [(state[0], np.uint64(0)), (state[1] == block[1], True), (key == block[0], True)]

    check(body, np.uint64(3 << 32 | 7))


@pytest.mark.parametrize(("name", "type"), [("three_fry", "f32"), ("philox", "f64")])
def test_distributions(name, type):
    generator, start = GENERATORS[name]

    def draws(key, state):
        shape = f"{type}[101,37]"
        uniform, state = lib.uniform_floating_point_distribution(
            key, state, generator, -1, 3, shape
        )
        normal, state = lib.normal_floating_point_distribution(key, state, generator, shape)
        words = generator(key, state, "u32[6000]").value
        dice, state = lib.uniform_int_distribution(key, state, generator, -2, 4, "s8[6000]")
        half, state = lib.uniform_floating_point_distribution(
            key, state, generator, 0, 1, "f16[999]"
        )
        alone, state = lib.normal_floating_point_distribution(key, state, generator, f"{type}[]")
        return ops.tuple([uniform, normal, words, dice, half, alone, state])

    run = hlox.compile(build(draws, KEY, start))
    uniform, normal, words, dice, half, alone, state = run(KEY, start)
    assert uniform.shape == normal.shape == (101, 37) and alone.shape == ()
    assert stats.kstest(uniform.ravel(), stats.uniform(-1, 4).cdf).pvalue > 0.01
    assert stats.kstest(half.astype("f8"), "uniform").pvalue > 0.01 and half.max() < 1
    assert stats.kstest(normal.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(normal[:-1:2].ravel(), normal[1::2].ravel())[0, 1]) < 0.08
    assert dice.dtype == "i1" and (dice == (words % 6).astype(int) - 2).all()
    assert (run(KEY, start)[1] == normal).all() and not (run(KEY, state)[1] == normal).any()


def test_keys_and_states_of_the_wrong_shape():
    with pytest.raises(hlox.InvalidArgument, match=r"the state must be a u64\[2\], got u64\[\]"):
        build(lambda x: lib.philox_bit_generator(x, x, "u32[3]"), KEY)
    with pytest.raises(hlox.InvalidArgument, match=r"the key must be a u64\[\], got u32\[2\]"):
        build(lambda x: lib.three_fry_bit_generator(x, x, "u32[3]"), "u32[2]")
