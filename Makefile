PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test sweep lint bench

demo: .venv/installed
	$(BIN)/marginlab demo

test: .venv/installed
	$(BIN)/python -m compileall -q autograde reference
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder -m "not sweep"

sweep: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 -m sweep

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	PYTHONPATH=tests $(BIN)/python -m bench.run $(PARTS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
