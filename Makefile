PYTHON ?= python3
BENCH_PYTHON ?= python3.12
BIN := .venv/bin

CLANG ?= clang-22
WHEELS ?= build/wheels
# These start many processes, which would take `make test` past ten minutes.
SCRIPT_TESTS := test/test_docs.py test/python/backend/test_scripts.py test/examples

.PHONY: demo test test-scripts mutate bench native check-native clean

demo: .venv/runtime.stamp
	$(BIN)/python examples/demo.py

test: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lit --succinct --verbose test
	$(BIN)/pytest --quiet --numprocesses auto $(SCRIPT_TESTS:%=--ignore=%)

test-scripts: .venv/dev.stamp
	$(BIN)/pytest --quiet --numprocesses auto $(SCRIPT_TESTS)

# MUTATE may name files or folders, and hold options of the script.
mutate: .venv/dev.stamp
	$(BIN)/python test/mutate.py $(MUTATE)

# The rival is the newest XLA, which needs a newer Python than hlox does.
bench:
	$(BENCH_PYTHON) -m venv build/bench
	build/bench/bin/pip install --quiet --upgrade --editable '.[bench]' jax jaxlib
	build/bench/bin/python -m compileall -q dialect lowering python
	build/bench/bin/python benchmarks/whole.py
	build/bench/bin/python benchmarks/whole.py benchmarks/scripts/long --cold
	build/bench/bin/python benchmarks/compare.py --chart docs/speed.svg

# The LLVM IR of the C files. docs/contributing.md lists the Debian packages that these need.
native: | $(WHEELS)
	$(PYTHON) tools/build_native.py --clang $(CLANG) --wheels $(WHEELS)

check-native: | $(WHEELS)
	$(PYTHON) tools/build_native.py --clang $(CLANG) --wheels $(WHEELS) --check

# For their headers, which are those of the oldest versions that hlox supports.
$(WHEELS): | $(BIN)/python
	$(BIN)/pip install --quiet --no-deps --no-compile --only-binary :all: --python-version 3.11 \
	  --target $@ numpy==2.0.2 jaxlib==0.10.2

clean:
	rm -rf .venv build */*.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runtime.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
