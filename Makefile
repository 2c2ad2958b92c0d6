PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint bench

demo: .venv/has-product
	$(BIN)/python scenarios/demo.py

test: .venv/has-dev
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile

# Some of the tests on Ray, and the trace of its addresses, with each supported release in turn.
RAYS = 2.56 2.57 2.58 2.59 2.60 2.61
.PHONY: test-rays
test-rays: .venv/has-dev
	set -e; for release in $(RAYS); do \
		echo "Ray $$release"; \
		export PYTHONPATH="$(CURDIR)/.venv/rays/$$release/site-packages"; \
		$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --upgrade --target "$$PYTHONPATH" "ray==$$release.*"; \
		$(BIN)/pytest --quiet tests/actors -k 'test_internals or test_runtime or test_cluster or killed'; \
		$(BIN)/python benchmarks/bench_isolation.py; \
	done

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-peers
	set -e; for script in benchmarks/bench_*.py; do $(BIN)/python $$script; done
	$(BIN)/python scenarios/hypergraph_paper.py --out out/hypergraph
	$(BIN)/python scenarios/welfare_paper.py --out out/welfare
	if [ -n "$$HYPERPACT_CORPUS" ]; then $(BIN)/python scenarios/spgp_paper.py "$$HYPERPACT_CORPUS" --out out/spgp --ray local; fi

.venv:
	$(PYTHON) -m venv .venv

.venv/has-product: pyproject.toml constraints.txt | .venv
	$(INSTALL) .
	touch $@

.venv/has-dev .venv/has-peers: .venv/has-%: pyproject.toml constraints.txt | .venv
	$(INSTALL) '.[$*]'
	touch $@
