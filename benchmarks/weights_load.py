"""How fast an exported library loads and checks its weights file, beside a plain read of memory."""

import argparse
import ctypes
import tempfile
import timeit

import numpy as np

import hlox


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mebibytes", type=int, default=512)
    count = parser.parse_args().mebibytes << 18
    table = np.arange(count, dtype=np.int32)
    builder = hlox.Builder("scaled")
    computation = builder.build(builder.parameter(0, f"s32[{count}]") * table)
    with tempfile.TemporaryDirectory() as folder:
        *_, shared, weights = hlox.export(computation, folder, weights_file=True)
        library, mapped = ctypes.CDLL(str(shared)), np.memmap(weights, np.int32, "r")

        def load():
            assert library.model_load_weights(bytes(weights)) == 0

        steps = {
            "load and check": load,
            "map, and take NumPy's max": lambda: np.memmap(weights, np.int32, "r").max(),
            "the max alone": mapped.max,
        }
        rounds = [[timeit.timeit(step, number=1) for step in steps.values()] for _ in range(20)]
        for name, seconds in zip(steps, np.min(rounds, axis=0), strict=True):
            print(f"{name}: {seconds * 1e3:.1f} ms, {table.nbytes / seconds / 1e9:.1f} GB/s")


if __name__ == "__main__":
    main()
