# `make demo` and `make test` need only python3, git and make.

PYTHON ?= python3
VENV ?= .venv
UV ?= $(or $(shell command -v uv),.tools/uv/bin/uv)
READY := $(VENV)/.ready

.PHONY: demo test lint bench soak fuzz hosts constraints

demo: $(READY)
	@$(VENV)/bin/thanos-voice demo $(ARGS)

test: $(READY)
	$(VENV)/bin/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(READY)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict
	$(VENV)/bin/mypy --strict --platform darwin

bench: $(READY)
	PYTHONPATH=tests $(VENV)/bin/python -m benchmarks.run $(ARGS)

soak: $(READY)
	SOAK_EVENTS=100000 $(VENV)/bin/pytest -s --timeout 3600 tests/resilience/test_soak.py

fuzz: $(READY)
	PYTHONPATH=tests $(VENV)/bin/python -m benchmarks.fuzz $(ARGS)

# The four real agent hosts, for the tests that drive them. Needs npm.
hosts:
	npm install --prefix tests/real_hosts --no-audit --no-fund --no-package-lock

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header \
		--all-extras --group dev pyproject.toml --output-file constraints.txt

$(READY): pyproject.toml constraints.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(INTERPRETER) $(VENV)
	$(UV) pip install --quiet --python $(VENV) --constraint constraints.txt --compile-bytecode \
		--editable '.[gtts]' --group dev
	@touch $@

# macOS ships an older python3; uv then finds or fetches one.
INTERPRETER = "$$($(PYTHON) -c 'import sys; print(sys.executable if sys.version_info >= (3, 11) else "3.12")')"

.tools/uv/bin/uv:
	$(PYTHON) scripts/get_uv.py .tools/uv
