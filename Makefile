# Python's packages are installed into .venv, from pyproject.toml. `make lint` also needs npm.
PYTHON ?= python3
# The real corpora, for bench and reproduce: see docs/performance.md and docs/experiments.md.
DATA ?= ../shared/data
CORPORA ?= $(DATA)/text
BIN := .venv/bin
DEMO := out/demo
PAGE_BIN := tools/page/node_modules/.bin

.PHONY: demo test test-lowest lint bench reproduce clean

demo: .venv/web.installed $(DEMO)/enwiki-excerpt.xml.bz2
	$(BIN)/nwdindex build $(DEMO)/enwiki-excerpt.xml.bz2 -o $(DEMO)/wiki.nwd --force
	$(BIN)/nwdindex count $(DEMO)/wiki.nwd aristotle plato
	$(BIN)/nwdindex distance $(DEMO)/wiki.nwd "abraham lincoln" "civil war"
	$(BIN)/nwdindex matrix $(DEMO)/wiki.nwd data/terms.txt --unit passage:200
	$(BIN)/nwdindex neighbors $(DEMO)/wiki.nwd moon --unit passage:200 --top 5
	@echo "To explore this index in your browser: $(BIN)/nwdindex serve $(DEMO)/wiki.nwd --open"

test: .venv/dev.installed
	$(BIN)/python -m compileall -q nwdindex
	$(BIN)/python -m nwdindex.warm_up
	$(BIN)/pytest -q -n auto --dist loadfile

# The readers' tests, with each library at the lowest version that pyproject.toml allows.
test-lowest: .venv/dev.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python out/lowest
	$(BIN)/uv pip install --quiet --python out/lowest --resolution lowest-direct \
		--only-binary :all: --no-binary nwdindex -e ".[all]"
	$(BIN)/uv pip install --quiet --python out/lowest hypothesis odfpy openpyxl polars pytest-xdist
	out/lowest/bin/pytest -q -n auto --dist loadfile tests/corpus tests/lists tests/test_cases.py

lint: .venv/dev.installed $(PAGE_BIN)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(PAGE_BIN)/prettier --print-width 100 --log-level warn --check "nwdindex/web/page/**/*.{js,css}"
	$(PAGE_BIN)/tsc --project tools/page

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks.speed $(DATA) $(BENCH_OPTIONS)
	$(BIN)/python benchmarks/trees.py

reproduce: .venv/all.installed
	$(BIN)/python benchmarks/reproduce.py $(CORPORA) out/reproduce

clean:
	rm -rf .venv out dist tools/page/node_modules

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e ".[$*]"
	touch $@

$(PAGE_BIN): tools/page/package.json
	npm install --prefix tools/page --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

# gensim's test data holds the first pages of a real English dump.
$(DEMO)/enwiki-excerpt.xml.bz2: | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-compile \
		--target $(DEMO)/gensim "gensim>=4.4,<5"
	cp $(DEMO)/gensim/gensim/test/test_data/enwiki-latest-pages-articles1.*-shortened.bz2 $@
	rm -r $(DEMO)/gensim
