# Any Python will do here. It only installs uv, which finds or fetches the one in .python-version.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN := .venv/bin
# Where Python may not write bytecode, every start would otherwise compile torch again.
INSTALL := $(UV) pip install --python .venv --compile-bytecode

.PHONY: serve test test-service test-library lint benchmark

serve: .venv/installed
	$(BIN)/wellheard serve

test: .venv/installed-dev node_modules/installed
	$(MAKE) --jobs --keep-going --output-sync --no-print-directory test-service test-library

test-service:
	$(BIN)/pytest tests/app tests/web

# The service's tests wait on servers and have time limits, so these take only what they leave.
test-library:
	OMP_NUM_THREADS=1 nice -n 19 $(BIN)/pytest --ignore tests/app --ignore tests/web

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(CORPORA)

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

.venv/created: .python-version | $(UV)
	$(UV) venv --clear --no-project .venv
	@$(UV) pip install --python .venv --dry-run --no-deps --only-binary :all: praat-parselmouth >/dev/null 2>&1 || \
	  echo 'Found no wheel of Parselmouth for this machine, so Praat will be compiled.' \
	    'That needs a C++ compiler, and takes many minutes.' >&2
	@touch $@

.venv/installed: pyproject.toml .venv/created | $(UV)
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml .venv/created | $(UV)
	$(INSTALL) --editable '.[dev,opensmile]'
	@touch $@ .venv/installed

node_modules/installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	@touch $@
