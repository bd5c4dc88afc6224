PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: install-check release-check golden screenshot demo test lint docs bench packets

demo: $(VENV)/runnable
	@$(BIN)/fabricdesign build designs/h100-1024.yaml -o build/demo

test: $(VENV)/installed
	@$(BIN)/python -m compileall -q fabricdesign
	$(BIN)/pytest -n auto --dist worksteal --design 'designs/*.yaml' $(PYTEST_FLAGS)

lint: $(VENV)/linters-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(VENV)/installed
	$(BIN)/python tests/bench/commands.py $(BENCH_FLAGS)
	$(BIN)/python tests/bench/media.py
	$(BIN)/python tests/bench/flows.py
	$(BIN)/python tests/bench/packets.py
	$(BIN)/python tests/bench/explore.py
	$(BIN)/python tests/bench/transports.py
	$(BIN)/python tests/bench/quotes.py
	$(BIN)/python tests/bench/running_configs.py

# Every reference case, on a build of the kernel that checks its indexes.
packets: $(VENV)/installed
	FABRICDESIGN_ALL_PACKET_CASES=1 NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$$(mktemp -d) \
	  $(BIN)/pytest tests/simulation/packets tests/simulate/packets

install-check:
	.ci/install-check 3.11 3.13

release-check: $(VENV)/installed
	.ci/release-check $(RELEASE_CHECK_FLAGS)

golden: $(VENV)/installed
	PYTHONPATH=tests $(BIN)/python -m support.golden

docs: $(VENV)/installed
	PYTHONPATH=tests $(BIN)/python -m support.docs

screenshot: $(VENV)/installed
	PYTHONPATH=tests $(BIN)/python -m support.browser

$(VENV)/runnable: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed: $(VENV)/runnable
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@

$(VENV)/linters-installed: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[lint]'
	@touch $@
