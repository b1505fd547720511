import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_api_reference_is_current():
    written = runpy.run_path(str(ROOT / "docs" / "api_reference.py"))["api_reference"]()
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert page == written, "run python docs/api_reference.py > docs/api.md"
