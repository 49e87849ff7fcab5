PYTHON ?= python3
BIN := .venv/bin

.PHONY: leaderboard test lint site

# Runs the reference entries on the demo suite. The last lines say where the page is.
leaderboard: .venv/has-benchmarks
	$(BIN)/pytest benchmarks --maskbench -n auto --dist loadfile

# Every core already has a worker, so a second BLAS thread would only spin.
# Setups for Hub mirrors often set a timeout of decades, which overflows in httpcore2 2.19.
test: .venv/has-test
	OMP_NUM_THREADS=1 HF_HUB_ETAG_TIMEOUT=86400 $(BIN)/pytest -n auto --dist worksteal -ra

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Checks the published entries and builds their two boards.
site: .venv/has-xdist
	$(BIN)/maskbench board leaderboard/entries -o site --link "Rooms board" rooms/index.html
	$(BIN)/maskbench board leaderboard/rooms -o site/rooms --fingerprint librispeech-rooms --link "Noise board" ../index.html

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[xdist,$*]"
	touch $@
