"""Keeps the tests away from the user's cache of compiled code, and in their own process."""

import pytest


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HLOX_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HLOX_COMPILE_WORKERS", "0")  # Else it would depend on the load.
        yield
