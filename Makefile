# Every target makes the environment that it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
TORCH ?= torch==2.13.0

.PHONY: demo test test-long test-oldest test-torch lint docs bench

demo: .venv/.has-base
	$(BIN)/lattice-am demo --force

test: .venv/.has-test
	$(BIN)/pytest -q -n auto

# Property tests and sampled laws try twenty times as many cases.
test-long: .venv/.has-test
	LATTICE_AM_SEARCH=20 $(BIN)/pytest -q -n auto

# PyTorch is large, so `make test` does not install it, and skips these tests where it is missing.
test-torch: .venv/.has-test
	$(BIN)/python -m pip install --quiet "$(TORCH)"
	$(BIN)/pytest -q -n auto tests/nn src/lattice_am/nn \
		"tests/test_docs.py::test_the_examples_of_a_page[learning.md]"

# The lowest version of each dependency that pyproject.toml allows, in an environment of its own.
test-oldest: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct \
		--editable . --requirements pyproject.toml --extra test
	.venv/oldest/bin/pytest -q -n auto

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.has-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir build/doctrees docs site

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
