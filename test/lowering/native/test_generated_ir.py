"""The IR of the C files is current. `make check-native` goes further, and compiles them again."""

import runpy
from pathlib import Path

BUILD = runpy.run_path(str(Path(__file__).parents[3] / "tools" / "build_native.py"))


def test_each_c_file_has_ir_made_from_its_present_text():
    pairs = [(source, name) for source in BUILD["sources"]() for name in BUILD["ARCHITECTURES"]]
    assert pairs
    assert not [pair for pair in pairs if not BUILD["is_current"](*pair)], "run `make native`"
    assert not BUILD["strays"]()
