"""These tests need PyTorch, and `.ci/pytorch` runs them."""

import importlib.util

import pytest

collect_ignore_glob = [] if importlib.util.find_spec("torch") else ["test_*.py"]


@pytest.fixture(autouse=True)
def strict(monkeypatch):
    import torch

    monkeypatch.setenv("HLOX_STRICT", "1")
    torch.compiler.reset()
    torch.manual_seed(0)


@pytest.fixture
def compilations(monkeypatch):
    """The computations that the back end has compiled."""
    from hlox._torch import version

    seen, real = [], version.runnable
    monkeypatch.setattr(version, "runnable", lambda c, *rest: seen.append(c) or real(c, *rest))
    return seen
