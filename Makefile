PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A venv that exists is used as it is. One that this file made follows requirements.txt.
OURS := $(VENV)/.made-by-make
READY := $(if $(wildcard $(BIN)/python),$(wildcard $(OURS)),$(OURS))

.PHONY: run test

run: $(READY)
	@exec $(BIN)/python -m hopcontrol serve --project examples $(ARGS)

test: $(READY)
	@$(BIN)/python -c "import xdist" 2>/dev/null || $(BIN)/python -m pip install -q -c requirements.txt -e ".[all,dev]"
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# The mark is first made out of date, so that an install that was interrupted is taken up again.
$(OURS): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	@touch -t 200001010000 $@
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	@touch $@
