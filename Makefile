PYTHON ?= python3
LOWEST_PYTHON ?= python3.10
VENV ?= .venv
WORK ?= bench/out/training
BIN := $(VENV)/bin
in_ext = $(foreach end,$(1),$(wildcard fastcoref/_ext/*.$(end) fastcoref/_ext/*/*.$(end)))
BUILT_FROM := pyproject.toml setup.py $(call in_ext,pyx pxd pxi h)

.PHONY: demo test lint check-wheel check-arm lowest sanitize fuzz bench model clean

demo: $(VENV)/core  ## Resolve a short story
	$(BIN)/fastcoref resolve examples/story.txt

test: $(VENV)/dev  ## Tests that need corpora run if FASTCOREF_DATA names their folder
	$(BIN)/python -m pytest -n 2

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/cython-lint $(call in_ext,pyx pxd pxi)
	$(BIN)/mypy

check-wheel: $(VENV)/dev  ## Build a wheel from the sdist, and use it read-only in a new environment
	bash .ci/check-wheel $(abspath $(BIN)/python)

check-arm:  ## The ARM loops give the same bits; needs a cross compiler and qemu
	bash .ci/check-arm

lowest:  ## The tests, with the lowest versions that pyproject.toml allows
	bash .ci/lowest $(LOWEST_PYTHON)

sanitize: $(VENV)/dev  ## The tests, on a copy built with bounds checks and AddressSanitizer (GCC on Linux)
	bash .ci/sanitize $(abspath $(BIN)/python)

fuzz: $(VENV)/dev
	$(BIN)/python -m tests.fuzz --seconds 300

bench: $(VENV)/dev  ## Speed, memory and accuracy, against peers; needs FASTCOREF_DATA
	$(BIN)/python -m pip install --quiet --editable '.[peers]'
	$(BIN)/python -m bench

model: $(VENV)/dev  ## Rebuild the shipped models, or carry on doing so; needs FASTCOREF_DATA
	$(BIN)/python -m bench.recipes.english "$(FASTCOREF_DATA)" "$(WORK)"

clean:
	rm -rf $(VENV) build dist *.egg-info bench/out $(call in_ext,c cpp so)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/dev: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/core
