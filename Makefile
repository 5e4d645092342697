PYTHON ?= python3
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE
PYTEST = $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: study test test-slow lint reports pages weights benchmark

study: .venv/.has-app
	$(BIN)/klondike-stats study $(ARGS)

test: .venv/.has-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.has-dev
	$(PYTEST) -m slow $(ARGS)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy --strict klondike_stats

# Games that are already in klondike-results are not played again. Deals are solved first, and then
# played with retries, whose wins settle some more, so that every report has the same verdicts.
reports: .venv/.has-app
	$(BIN)/klondike-stats study experiments/winnability.toml
	$(BIN)/klondike-stats study experiments/people.toml
	$(BIN)/klondike-stats study --report-to reports/main
	for study in experiments/*.toml; do \
	  $(BIN)/klondike-stats study $$study --report-to reports/$$(basename $$study .toml) || exit; \
	done
	$(MAKE) pages

# Every report in both languages, with its page, PNG and PDF, from the committed tables alone.
pages: .venv/.has-app
	for report in $(filter-out %-uk/,$(wildcard reports/*/)); do \
	  $(BIN)/klondike-stats report $$report || exit; \
	  $(BIN)/klondike-stats report $$report --lang uk --report-to $${report%/}-uk || exit; \
	done

weights: .venv/.has-app
	PATH=$(abspath $(BIN)):$$PATH experiments/fit_expert.sh

benchmark: .venv/.has-benchmark
	$(BIN)/python -m experiments.benchmark $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# With --no-compile, only the modules that get imported are turned into bytecode.
.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --disable-pip-version-check --editable '.$(if $(filter app,$*),,[$*])'
	@touch $@
