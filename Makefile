PYTHON ?= python3
BIN := .venv/bin
# Two more than the cores, since many tests wait for a process.
TEST_WORKERS ?= $(shell echo $$(( $$(getconf _NPROCESSORS_ONLN) + 2 )))
INSTALL := $(BIN)/python -m tests.support.install

.PHONY: run serve quick test test-newest test-windows lint bench

run: .venv/installed
	@$(BIN)/arena run

serve: .venv/installed-server
	@$(BIN)/arena serve $(ARGS)

quick: .venv/installed-dev
	@$(BIN)/python -m compileall -q arena
	$(BIN)/pytest -n auto -m "not slow and not index"

test: .venv/installed-dev
	@$(BIN)/python -m compileall -q arena  # the tests start many interpreters
	$(BIN)/pytest -n $(TEST_WORKERS) --dist worksteal -p tests.support.long_first

# tarfile's insides change between versions, and conda's Python compiles extensions in its own way.
# These tests import little of what is installed, so that is compiled as they import it.
test-newest: export PYTHONDONTWRITEBYTECODE :=
test-newest: .venv/installed-newest
	@.venv/newest/bin/python -m compileall -q arena
	.venv/newest/bin/pytest tests/submissions/test_archives.py tests/building/test_packages.py

# `make test` runs these as on macOS. Here they run on Windows Python, installed from a kit.
test-windows: export PADAN_WINDOWS_PYTHON := $(CURDIR)/.venv/wine/windows/python.exe
test-windows: .venv/installed-dev .venv/wine/windows/python.exe
	$(BIN)/pytest tests/laptops $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 --exclude 'sandbox/linux/|server/' --follow-imports silent arena
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-server: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[server]'
	@touch $@ .venv/installed

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet lazy-loader platformdirs uv  # what the next line imports
	$(INSTALL) --python $(BIN)/python --editable '.[dev]'
	@touch $@ .venv/installed .venv/installed-server

.venv/installed-newest: .venv/installed-dev
	test -d .venv/newest || micromamba create --quiet --yes --prefix ./.venv/newest -c conda-forge python pip
	$(INSTALL) --python .venv/newest/bin/python --no-compile-bytecode \
		--editable . hypothesis pexpect psutil pytest
	@touch $@

# Two folders down, or it would take itself for a part of .venv.
.venv/wine/windows/python.exe: | $(BIN)/python
	micromamba create --quiet --yes --prefix ./.venv/wine/windows --platform win-64 -c conda-forge python=3.11
