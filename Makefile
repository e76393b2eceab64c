PYTHON ?= python$(shell cat .python-version)

.PHONY: demo test test-lowest lint bench

demo: .venv-demo/ready
	.venv-demo/bin/wordshape demo

test: .venv/ready
	.venv/bin/pytest -n auto --dist loadfile

test-lowest: .venv-lowest/ready
	.venv-lowest/bin/pytest -n auto --dist loadfile

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/speed.py $(ARGS)

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv --clear .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -m venv --clear .venv
	.venv/bin/pip install --quiet --editable ".[dev]"
	touch $@

# What users install is held at its lowest declared version. The tools that test it are not.
.venv-lowest/ready: pyproject.toml | .venv/ready
	$(PYTHON) -m venv --clear .venv-lowest
	.venv/bin/uv pip compile --quiet --python .venv-lowest/bin/python --resolution lowest-direct --no-deps \
		--extra mic --extra plot --extra serve pyproject.toml --output-file .venv-lowest/floors.txt
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/floors.txt --editable ".[dev]"
	touch $@

# The peers would pull in PyTorch and more, which the parts that we time do not use. These releases hold their models.
.venv-bench/ready: pyproject.toml
	$(PYTHON) -m venv --clear .venv-bench
	.venv-bench/bin/pip install --quiet --editable ".[bench]"
	.venv-bench/bin/pip install --quiet --no-deps local-wake openwakeword==0.4.0 pvporcupine==1.9.5
	touch $@
