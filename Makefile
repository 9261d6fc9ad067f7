PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
LAB_SETTINGS := .venv/share/jupyter/lab/settings

.PHONY: solve test install download notebooks lab check-install lock

solve: $(READY)  ## fill the ten testcases, keep the best outputs, print the scoreboard
	@$(BIN)/puzzlekit solve

test: $(READY)  ## ruff, mypy, the layers of imports and every test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest --numprocesses 2 --dist worksteal

install: $(READY)  ## only the set-up

download: $(READY)  ## fetch the official ten into data/
	@$(BIN)/puzzlekit download

notebooks: $(READY)  ## rerun every notebook in place, and redraw the README's picture
	PATH="$(CURDIR)/$(BIN):$$PATH" PUZZLEKIT_PROGRESS=0 jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False --CoalesceStreamsPreprocessor.enabled=True notebooks/*.ipynb
	MPLBACKEND=agg $(BIN)/python docs/draw_race.py

lab: $(READY)  ## open JupyterLab in notebooks/, with the manual within reach of their links, and rendered
	@mkdir -p $(LAB_SETTINGS)
	@echo '{"@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"markdown": "Markdown Preview"}}}' \
		> $(LAB_SETTINGS)/overrides.json
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab --ServerApp.root_dir=. --ContentsManager.preferred_dir=notebooks $(LAB_FLAGS)

check-install: $(READY)  ## prove that a wheel and a git URL install and run outside the checkout
	$(BIN)/python tests/check_install.py

lock:  ## pin the newest versions that fit pyproject.toml; needs uv
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 --upgrade \
		--no-annotate --custom-compile-command "make lock" --quiet --output-file requirements.lock

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "puzzlekit needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@
