PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint clean

run: $(VENV)/.for-running
	$(BIN)/compete run --game gomoku

test: $(VENV)/.for-testing
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

lint: $(VENV)/.for-testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("compete needs Python 3.11 or later. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.for-running: setup.cfg | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.for-testing: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) --constraint constraints.txt --editable '.[torch,xgboost,openspiel,chess,rl,dask,similar,test,lint]'
	@touch $@ $(VENV)/.for-running
