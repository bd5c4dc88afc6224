PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# The tests' packages are installed as source, and Python must keep what it compiles of them.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install-check release-check golden screenshot demo test lint docs bench packets

demo: $(VENV)/runnable
	@$(BIN)/fabricdesign build designs/h100-1024.yaml -o build/demo

ifeq ($(SLOW),1)
test: $(VENV)/all-installed
else
test: $(VENV)/installed
test: TEST_TIER := -m 'not slow'
endif
test:
	$(BIN)/pytest -n auto --dist worksteal --design 'designs/*.yaml' $(TEST_TIER) $(PYTEST_FLAGS)
	@$(if $(TEST_TIER),echo 'The tests marked slow were left out. `make test SLOW=1` and CI run them too.')

lint: $(VENV)/all-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(VENV)/all-installed
	$(BIN)/python tests/bench/commands.py $(BENCH_FLAGS)
	$(BIN)/python tests/bench/live_review.py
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

docs: $(VENV)/all-installed
	PYTHONPATH=tests $(BIN)/python -m support.docs

screenshot: $(VENV)/all-installed
	PYTHONPATH=tests $(BIN)/python -m support.browser

$(VENV)/created:
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/runnable: pyproject.toml | $(VENV)/created
	$(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/installed: pyproject.toml | $(VENV)/created
	$(PIP_INSTALL) --no-compile --editable '.[test]'
	@touch $(VENV)/runnable $@

$(VENV)/all-installed: pyproject.toml | $(VENV)/created
	$(PIP_INSTALL) --no-compile --editable '.[test,slow-test,lint]'
	@touch $(VENV)/runnable $(VENV)/installed $@
