PYTHON ?= python3
NEWEST_PYTHON ?= 3.15
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile
INSTALLED := .venv/installed

.PHONY: install demo test lint pytest test-versions bench

install: $(INSTALLED)

# MMAction2 goes in without its requirements: decord has no build for aarch64, and its two GUI
# builds of OpenCV need libGL. MMEngine and MMCV bring one too, so the headless one goes in last.
# pip compiles on one core, compileall on all; it fails on files meant for a newer Python.
# yapf writes a cache on its first import, of which a test in another process could read half.
$(INSTALLED): setup.py $(wildcard requirements/*.txt)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	grep -hv '^mmaction2' requirements/*.txt > .venv/requirements.txt
	$(PIP) -r .venv/requirements.txt
	$(PIP) --no-deps $(shell grep '^mmaction2' requirements/runtime.txt) -e .
	$(PIP) --force-reinstall --no-deps opencv-python-headless
	$(BIN)/python -W ignore -m compileall -qq -j0 -x '/tests?/|transformers/models/' .venv/lib || true
	$(BIN)/python -c 'import yapf'
	touch $@

demo: install
	$(BIN)/acsnet demo

test: install
	$(MAKE) -j2 lint pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests start many processes, which should not each compile the package.
pytest: install
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist loadfile

test-versions:
	PYTHON=$(PYTHON) tests/check_versions.sh $(NEWEST_PYTHON)

bench: install
	$(BIN)/python -m benchmarks
