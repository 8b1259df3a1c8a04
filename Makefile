PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-install lint docs bench-setup headline

demo: $(VENV)/.core
	mkdir -p out
	$(BIN)/tabsift select examples/loans.csv --output out/small.csv --report out/select.html --force

test: $(VENV)/.test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

test-install: $(VENV)/.test
	tests/install.sh $(BIN)/python

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	$(BIN)/zensical build --clean --strict

bench-setup: $(VENV)/.bench

headline: $(VENV)/.bench
	$(BIN)/python -m benchmarks.headline "$(or $(TABSIFT_DATA),$(error Set TABSIFT_DATA to the folder of public tables))"

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
