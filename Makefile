PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: java install up demo test quick lint fuzz bench chaos pins

demo: java $(INSTALLED)
	$(BIN)/graphiti-gateway demo $(if $(STAY),--stay) $(if $(VAULT),"$(VAULT:~/%=$(HOME)/%)")

install: java $(INSTALLED)

up: java $(INSTALLED)
	$(BIN)/graphiti-gateway up $(if $(VAULT),--vault "$(VAULT:~/%=$(HOME)/%)") $(if $(CONFIG),--config "$(CONFIG:~/%=$(HOME)/%)")

test: java $(INSTALLED)
	$(BIN)/python -m tests.support.fetch
	$(BIN)/pytest --numprocesses 2 --dist loadfile

quick: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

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

# Before the first install, which downloads a lot. Later, the commands check for themselves.
java:
	@test -e $(INSTALLED) || test -n "$$NEO4J_URI" || grep -qs '^NEO4J_URI=.' .env || mvn -v >/dev/null 2>&1 || \
	  { echo 'Neo4j needs Java 17 or 21 and Maven: `sudo apt-get install maven`, or `brew install maven`.'; exit 2; }

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[graphiti,mcp,dev]'
	touch $@
