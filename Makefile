PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint fuzz bench chaos pins

demo: $(INSTALLED)
	$(BIN)/graphiti-gateway demo $(if $(STAY),--stay) $(if $(VAULT),"$(VAULT)")

test: $(INSTALLED)
	$(BIN)/python -m tests.support.fetch
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

fuzz: $(INSTALLED)
	HYPOTHESIS_PROFILE=fuzz $(BIN)/pytest -m hypothesis

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

chaos: $(INSTALLED)
	$(BIN)/python -m chaos $(ARGS)

# Needs uv, which resolves for every platform at once.
pins:
	{ head -n 1 constraints.txt; uv pip compile --quiet --all-extras --universal \
	  --python-version 3.11 --no-header --no-annotate pyproject.toml; } > constraints.new
	mv constraints.new constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[graphiti,mcp,dev]'
	touch $@
