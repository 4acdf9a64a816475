UV_VERSION := 0.14.0
UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/installed
BOOK := $(BIN)/python -m rethinking_solutions.book
LOCK := $(UV) pip compile --quiet --universal --all-extras --python-version 3.12 --no-header \
	--no-annotate pyproject.toml --output-file requirements.lock

# Settings reach the commands through the environment, so that the shell never reads them as code.
export CHAPTERS CHECKS FOLDER HINTS ONLY PORT SHIFTS TASKS_ONLY

.PHONY: book data test test-site lint serve lab pdf sheet preview key verify bench clear-cache \
	lock upgrade

book: $(READY)
	RETHINKING_CHAPTERS="$$CHAPTERS" $(BIN)/jupyter-book build .

data: $(READY)
	$(BOOK) data $${FOLDER:+"$$FOLDER"}

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-site: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 -m built

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

serve: $(READY)
	$(BOOK) serve --port "$${PORT:-8000}"

lab: $(READY)
	$(BOOK) lab

# Built apart, so that printing some chapters leaves the site whole.
pdf: $(READY)
	RETHINKING_CHAPTERS="$$CHAPTERS" $(BIN)/jupyter-book build . --path-output _build/print
	$(BOOK) pdf $$CHAPTERS --site _build/print/_build/html --tasks-only "$${TASKS_ONLY:-0}"

sheet: $(READY)
	$(BOOK) sheet $$ONLY --hints "$${HINTS:-1}" --checks "$${CHECKS:-1}"

preview: $(READY)
	$(BOOK) preview $$ONLY

key verify: $(READY)
	$(BOOK) $@ $$CHAPTERS $${SHIFTS:+--shifts $$SHIFTS}

bench: $(READY)
	$(BIN)/python -m benchmarks $$ONLY

clear-cache: $(READY)
	$(BOOK) clear-cache

lock: $(UV)
	$(LOCK)

upgrade: $(UV)
	$(LOCK) --upgrade

$(UV):
	python3 -m venv .tools
	.tools/bin/python -m pip install --quiet uv==$(UV_VERSION)

$(READY): requirements.lock pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode -r requirements.lock --editable .
	touch $@
