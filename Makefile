PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest
TESTS ?= tests/core tests/impl tests/reference tests/cli tests/verification tests/test_package.py

# Contenders and ranks are processes of their own. Without bytecode, each would compile all its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: report test test-lowest measure-gate lint lock

report: .venv/ready  ## Verify, time, and write report.html and results.json
	$(BIN)/twinbench run

test: lint  ## Lint, check types and imports, and run every test
	$(BIN)/pytest --numprocesses 2 --dist loadfile -rfEs --no-fold-skipped

test-lowest: .venv/ready  ## Run TESTS on the lowest versions that pyproject.toml allows
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[mpi]" \
		"pgmpy>=1.1" "scikit-learn>=1.6" "pytest>=8" "pyarrow>=17" "markdown-it-py>=3" "xlsxwriter>=3.2"
	$(LOWEST)/bin/pytest $(TESTS)

measure-gate: .venv/ready  ## Count the gate's misses on the kept candidates and on mutants (about an hour)
	$(BIN)/python -m tests.verification.measure_gate $(OPTIONS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/ready  ## Pin the newest versions that pyproject.toml allows
	$(BIN)/uv pip compile --quiet --universal --all-extras --upgrade --no-header --no-annotate \
		--python-version 3.11 --output-file constraints.txt pyproject.toml

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt --editable ".[mpi,peers,dev]"
	touch $@
