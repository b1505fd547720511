"""Exports that call the user's C functions. test/cross has those that need LAPACK."""

import pytest

import hlox
from building import build
from c_callers import run_c, symbols
from hlox import ops

MAIN = r"""
#include <stdio.h>
#include "model.h"

void root(void *out, const void **in, const char *opaque, size_t size, const char **error) {
  float x = *(const float *)in[0];
  printf("%.*s %g\n", (int)size, opaque, x);
  *(float *)out = x - 2;
  if (x < 1) *error = "too small";
}

int main(void) {
  for (float x = 3, y = 0; x < 5; x++) {
    int status = model(&x, &y, NULL);
    printf("status %d\n", status);
  }
  return 0;
}
"""


def called(name):
    def step(x):
        return ops.custom_call(name, [x], "f32[]", opaque='at "%n":')

    return build(lambda x: ops.while_(lambda x: x > -0.5, step, x), "f32[]")


@pytest.mark.parametrize("link", [["libmodel.a"], ["-L.", "-lmodel", "-Wl,-rpath,$ORIGIN"]])
def test_the_header_declares_a_target_whose_failure_is_returned(tmp_path, link):
    hlox.export(called("root"), tmp_path)
    assert "void root(void *out, const void **in," in (tmp_path / "model.h").read_text()
    assert "hlox_poll" not in symbols(tmp_path / "libmodel.a")
    lines = run_c(tmp_path, MAIN, *link).replace('at "%n": ', "").splitlines()
    assert lines == ["3", "1", "status 0", "4", "2", "0", "status 3"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in_python", "'in_python': its target is a Python function"),
        ("not C(); int", "not a C identifier"),
        ("model", "that of an exported function"),
        ("malloc", "'malloc'"),
    ],
)
def test_a_target_that_c_cannot_supply_is_refused_by_name(tmp_path, name, message):
    hlox.register_custom_call("in_python", abs)
    with pytest.raises(hlox.Error, match=rf"test_exported_calls.py:\d+.*{message}"):
        hlox.export(called(name), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_linker_without_lapack_is_told_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "sh -c 'echo ld: cannot find -llapack >&2; exit 1'")
    b = hlox.Builder("spectrum")
    ops.eigh(b.parameter(0, "f32[20,20]"))
    with pytest.raises(hlox.Error, match="need LAPACK, such as Debian's liblapack-dev"):
        hlox.export(b.build(), tmp_path)
