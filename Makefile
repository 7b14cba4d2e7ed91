PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint docs bench clean

demo: $(READY)
	$(BIN)/python examples/quickstart.py python
	$(BIN)/python examples/quickstart.py compiled

test: $(READY)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src

docs: $(READY)
	$(BIN)/sphinx-build -q -E -W --keep-going -b html docs build/docs

bench: $(READY)
	$(BIN)/python hatch_build.py
	$(BIN)/python benchmarks/run.py $(ONLY)

clean:
	rm -rf .venv build dist

# Dependency groups need pip 25.1.
$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group dev
	touch $@
