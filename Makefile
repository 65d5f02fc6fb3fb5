# Any Python 3 will do: it only installs uv, which finds or fetches the version in
# .python-version. It runs outside this folder, where a version manager would read
# that file too and might not have that version.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin

.PHONY: run test test-all lint

run: .venv/installed
	$(BIN)/python run_experiments.py demo

test: .venv/installed-test
	$(BIN)/python -m pytest -n 2 --dist loadfile

test-all: .venv/installed-test
	$(BIN)/python -m pytest -n 2 --dist loadfile -m ""

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(UV):
	cd / && $(PYTHON) -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet uv

.venv/created: .python-version | $(UV)
	$(UV) venv --allow-existing --seed .venv
	touch $@

.venv/installed: requirements.txt .venv/created
	$(UV) pip install --python .venv --compile-bytecode -r requirements.txt
	touch $@

.venv/installed-%: requirements.txt pyproject.toml .venv/created
	$(UV) pip install --python .venv --compile-bytecode -e ".[$*]"
	touch $@
