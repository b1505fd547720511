import os
from pathlib import Path

import numpy as np
import pytest

import hlox
from c_callers import call, load, run_c
from hlox import ops
from hlox._export import library as exporting
from running import built, example_of, layer
from support import assert_same

NO_WEIGHTS, SHORT, FOREIGN, DAMAGED = 5, 6, 7, 8
TABLE = np.arange(1025, dtype="f4")


def scaling(table=TABLE):
    return built(lambda x: x * table, "f32[1025]")


def test_the_file_is_mapped_and_a_bad_one_gets_its_error_code(tmp_path):
    *_, shared, weights = hlox.export(scaling(), tmp_path, weights_file=True)
    other = hlox.export(scaling(TABLE + 1), tmp_path / "other", weights_file=True)[-1]
    assert weights.name == "model.weights" and TABLE.tobytes() not in shared.read_bytes()
    library, good, (x, y) = load(shared), weights.read_bytes(), np.full((2, 1025), 2, "f4")
    assert call(library.model, x, y) == NO_WEIGHTS
    assert library.model_load_weights(bytes(weights)) == 0
    assert str(weights) in Path("/proc/self/maps").read_text()

    bad = tmp_path / "bad"
    later_version = good[:8] + b"\2" + good[9:]
    for content, status in [
        (b"", SHORT), (good[:20], SHORT), (good[:64], SHORT), (good[:-1], SHORT),
        (good + b"\0", FOREIGN), (b"text", FOREIGN), (later_version, FOREIGN),
        (other.read_bytes(), FOREIGN),
    ]:  # fmt: skip
        bad.write_bytes(content)
        assert library.model_load_weights(bytes(bad)) == status
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "missing", tmp_path, tmp_path / "pipe"):
        assert library.model_load_weights(bytes(path)) == NO_WEIGHTS
    assert library.model_load_weights(None) == NO_WEIGHTS

    assert call(library.model, x, y) == 0  # The failures have left the good file in place.
    assert_same(y, x * TABLE)
    library.model_unload_weights()
    assert call(library.model, x, y) == NO_WEIGHTS
    assert str(weights) not in Path("/proc/self/maps").read_text()


def test_damage_anywhere_is_refused_and_the_earlier_weights_stay(tmp_path):
    *_, shared, weights = hlox.export(scaling(), tmp_path, weights_file=True)
    library, good, bad = load(shared), weights.read_bytes(), tmp_path / "bad"
    assert library.model_load_weights(bytes(weights)) == 0
    flipped = [
        good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :]
        for at in [*range(64, len(good), 13), len(good) - 1]
    ]
    zeroed = good[:512] + bytes(512) + good[1024:]
    swapped = good[:512] + good[1024:1536] + good[512:1024] + good[1536:]
    for content in [*flipped, zeroed, swapped]:
        bad.write_bytes(content)
        assert library.model_load_weights(bytes(bad)) == DAMAGED
    assert str(bad) not in Path("/proc/self/maps").read_text()
    x, y = np.full((2, 1025), 2, "f4")
    assert call(library.model, x, y) == 0
    assert_same(y, x * TABLE)


@pytest.mark.parametrize("count", [1264, 1280])
def test_a_file_that_ends_with_a_block_of_the_checksum_or_just_after(tmp_path, count):
    computation = built(lambda x: x * np.arange(count, dtype="f4"), f"f32[{count}]")
    *_, shared, weights = hlox.export(computation, tmp_path, weights_file=True)
    assert weights.stat().st_size % 1024 <= 64
    assert load(shared).model_load_weights(bytes(weights)) == 0


def test_format_1_is_what_is_written_and_still_loads(tmp_path):
    """The sample is never made again."""
    sample = Path(__file__).parent / "Inputs" / "format1.weights"
    *_, shared, weights = hlox.export(scaling(), tmp_path, weights_file=True)
    assert weights.read_bytes() == sample.read_bytes()
    assert load(shared).model_load_weights(bytes(sample)) == 0


def test_constants_in_loops_and_branches_are_found_and_aligned(tmp_path):
    tables = [np.arange(size, dtype="f4") % 7 for size in (1031, 1033, 1039)]

    def body(x):
        def step(state):
            count, y = state
            arms = [lambda y, t=t: y + y.builder.constant(t)[:1031] for t in tables]
            return count + 1, ops.conditional(count, arms, [y] * 3)

        return ops.while_(lambda state: state[0] < 3, step, ops.tuple([x.builder.constant(0), x]))[
            1
        ]

    computation = built(body, "f32[1031]")
    *_, shared, weights = hlox.export(computation, tmp_path, weights_file=True)
    assert all(weights.read_bytes().index(table.tobytes()) % 64 == 0 for table in tables)
    library, ((x,), expected), y = load(shared), example_of(computation), np.empty(1031, "f4")
    assert library.model_load_weights(bytes(weights)) == 0 and call(library.model, x, y) == 0
    assert_same(y, expected)


def test_the_limit_on_constants_is_only_for_those_inside_the_library(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_MAX_CONSTANT_BYTES", 1 << 10)
    with pytest.raises(hlox.ResourceExhausted, match="weights_file=True"):
        hlox.export(scaling(), tmp_path)
    hlox.export(scaling(), tmp_path, weights_file=True)


def test_a_c_program_loads_the_file_that_the_header_names(tmp_path):
    hlox.export(layer(3, 5), tmp_path, weights_file=True)  # All its constants are too small to go.
    source = """
        #include <stdio.h>
        #include "model.h"
        int main(void) {
          float x[15] = {0}, y[15];
          puts(model_error_message(model(x, y, NULL)));
          return model_load_weights(MODEL_WEIGHTS_FILE) != MODEL_OK || model(x, y, NULL);
        }\n"""
    assert "has not been loaded" in run_c(tmp_path, source, "libmodel.a")
