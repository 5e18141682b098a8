PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
UV := $(BIN)/python -m uv --quiet
LOWEST := build/lowest

# A venv that exists is used as it is. One that this file made follows requirements.txt.
OURS := $(VENV)/.made-by-make
READY := $(if $(wildcard $(BIN)/python),$(wildcard $(OURS)),$(OURS))

.PHONY: run test test-lowest

run: $(READY)
	@exec $(BIN)/python -m hopcontrol serve --project examples $(ARGS)

test: $(READY)
	@$(BIN)/python -c "import xdist" 2>/dev/null || $(BIN)/python -m pip install -q -c requirements.txt -e ".[all,dev]"
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# On the lowest versions that pyproject.toml allows.
test-lowest: $(READY)
	@$(BIN)/python -c "import uv" 2>/dev/null || $(BIN)/python -m pip install -q uv
	$(UV) venv --clear --python $(BIN)/python $(LOWEST)
	$(UV) pip compile pyproject.toml --extra all --resolution lowest-direct --no-deps --only-binary :all: --python $(LOWEST) -o $(LOWEST)/lowest.txt
	$(UV) pip install --python $(LOWEST) -c $(LOWEST)/lowest.txt -e ".[all,dev]"
	$(LOWEST)/bin/python -m pytest -n 2 --dist loadfile $(ARGS)

# The mark is first made out of date, so that an install that was interrupted is taken up again.
$(OURS): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	@touch -t 200001010000 $@
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	@touch $@
