PYTHON ?= python3

.PHONY: demo test lint bench

demo: .venv-demo/ready
	.venv-demo/bin/wordshape demo

test: .venv/ready
	.venv/bin/pytest -n auto --dist loadfile

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/speed.py $(ARGS)

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable ".[dev]"
	touch $@

# local-wake would pull in PyTorch, which the part that we time does not use.
.venv-bench/ready: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --editable ".[bench]"
	.venv-bench/bin/pip install --quiet --no-deps local-wake
	touch $@
