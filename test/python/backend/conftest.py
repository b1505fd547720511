import jax
import pytest

import hlox


@pytest.fixture
def backend():
    """The strict back end. Other tests trust XLA, so JAX must not keep what either compiled."""
    jax.clear_caches()
    hlox.enable(strict=True)
    yield
    hlox.disable()
    jax.clear_caches()
