"""Runs the `python` and `sh` blocks of the README and the manual, page by page, in order.

A page's blocks share one namespace and one temp folder, which holds a copy of examples/.
An `sh` block shows our tools or cc. Other commands, such as pip, make and benchmarks, belong in
`console` blocks, which do not run.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

from hlox_lowering import extensions

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
OUR_COMMAND = re.compile(r"(?:^|\s)(?:xla-\w+|cc)\s")
INSTALLER = re.compile(r"^\s*(?:\S*python\S* -m )?(?:\S*pip|make|git|sudo|apt-get)\s", re.MULTILINE)


def run_page(page):
    text = page.read_text(encoding="utf-8")
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block[2], textwrap.dedent(block[3])
        line = text.count("\n", 0, block.start(3))
        if language == "python":
            exec(compile("\n" * line + code, page, "exec"), namespace)
        elif language == "sh":
            run_shell(code, f"{page}:{line}")


def run_shell(code, place):
    is_example = OUR_COMMAND.search(code) and not INSTALLER.search(code)
    assert is_example, f"{place}: mark this block `console`, so that it does not run"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", code],
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, f"{place}:\n{code}\n{done.stderr}"


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        extensions, "RULES", []
    )  # A page's rules would turn the cache off for good.
    monkeypatch.setenv("TEST_UNDECLARED_OUTPUTS_DIR", str(tmp_path))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page):
    """Each page has a process of its own, as some declare ops and passes."""
    subprocess.run([sys.executable, __file__, page], check=True)


@pytest.mark.parametrize(
    ("last_block", "message"),
    [
        ("```python\nassert x == 2, 'wrong example'\n```", "wrong example"),
        ("- In a list:\n  ```sh\n  cc --no-such-flag | cat\n  true\n  ```", r"page\.md:8"),
        ("```sh\nmake --version\ncc --version\n```", "console"),
        ("```sh\necho a benchmark\n```", "console"),
    ],
)
def test_a_broken_example_fails(tmp_path, last_block, message):
    page = tmp_path / "page.md"
    page.write_text(f"```python\nx = 1\n```\n```console\nfalse\n```\n{last_block}\n")
    with pytest.raises(AssertionError, match=message):
        run_page(page)


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))
