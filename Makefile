# Every target sets up what it needs inside the checkout (.venv and build/), given a compiler and Python 3.11+.

PYTHON ?= python3
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV ?= $(CURDIR)/.venv

BIN := $(VENV)/bin
export PATH := $(BIN):$(PATH)
export PYTHONPATH := $(CURDIR)/build/release/python
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)
export CTEST_PARALLEL_LEVEL := $(JOBS)

CXX_FILES = $(shell git ls-files '*.cpp' '*.c' '*.h')

.PHONY: help clean demo build format lint tidy fuzz
.PHONY: test test-big test-scale test-oldest test-asan test-tsan test-trust
.PHONY: duckdb test-duckdb test-install test-vendored test-packages
.PHONY: bench yardstick trials bench-chart bench-conditions bench-growth bench-parts bench-string-matrix
.PHONY: node test-node test-node-install bench-node
.PHONY: wheel test-wheel test-newest test-arm check-macos
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# Set-up

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# $(VENV)/has-NAME records that requirements/NAME.txt is installed.
.PRECIOUS: $(VENV)/has-% build/%/build.ninja
$(VENV)/has-%: requirements/%.txt requirements/build.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

# The oldest release of Vortex that must read our files. It cannot share an environment with the newest.
build/oldest-reader/installed: requirements/oldest-reader.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

build/oldest/installed: tests/oldest_requirements.py pyproject.toml requirements/test.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $< > $(@D)/requirements.txt
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r $(@D)/requirements.txt
	@touch $@

build/%/build.ninja: CMakePresets.json | $(VENV)/has-build
	$(BIN)/cmake --preset $* -DPython_EXECUTABLE=$(BIN)/python --log-level=WARNING

clean: ## Remove everything that was built or installed
	rm -rf build dist .venv

# Building and testing

TAILRACE := build/release/cli/tailrace

demo: build/release/build.ninja ## Build the command, and run it on a real file
	$(BIN)/cmake --build --preset release --target tailrace_cli
	@mkdir -p build/demo
	$(TAILRACE) --version
	$(TAILRACE) inspect demo/flights.vortex
	$(TAILRACE) verify demo/flights.vortex
	$(TAILRACE) cat demo/flights.vortex --columns day,carrier,flight,origin,dest,dep_delay --where "dep_delay > 480"
	$(TAILRACE) convert demo/flights.vortex build/demo/flights.arrow
	$(TAILRACE) convert demo/flights.vortex build/demo/flights.parquet
	$(TAILRACE) convert demo/flights.vortex build/demo/flights.ndjson

build: build/release/build.ninja ## Build the library, the command and the Python package
	$(BIN)/cmake --build --preset release

test: build $(VENV)/has-test build/oldest-reader/installed ## Run the C++ and Python tests
	$(BIN)/ctest --preset release
	$(BIN)/python -m pytest

duckdb: build/release/build.ninja $(VENV)/has-test ## Build the DuckDB extension too, from now on
	$(BIN)/cmake --preset release -DTAILRACE_DUCKDB=ON --log-level=WARNING
	$(BIN)/cmake --build --preset release --target tailrace_python tailrace_duckdb

test-duckdb: duckdb ## Test the DuckDB extension against DuckDB's own tables
	$(BIN)/python -m pytest tests/duckdb

test-big: build $(VENV)/has-test ## Run the cases over 2 GiB, which take minutes and 6 GB of memory
	$(BIN)/python -m pytest -m big

test-scale: build $(VENV)/has-scale ## Test against an S3 server and Spark, both on loopback; needs Java 17
	$(BIN)/python -m pytest tests/scale

test-oldest: build build/oldest/installed build/oldest-reader/installed ## Run the Python tests on the oldest release of each dependency
	build/oldest/bin/python -m pytest $(or $(ARGS),tests/python tests/scale/test_spark.py)

test-asan: build/asan/build.ninja ## Run the C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer
	$(BIN)/cmake --build --preset asan
	$(BIN)/ctest --preset asan

test-tsan: build/tsan/build.ninja ## Run the C++ tests under ThreadSanitizer
	$(BIN)/cmake --build --preset tsan
	$(BIN)/ctest --preset tsan

test-trust: build/asan/build.ninja ## Run the long forms of the damage and fault tests, under the sanitizers
	$(BIN)/cmake --build --preset asan --target test_trust
	TAILRACE_THOROUGH=1 build/asan/tests/test_trust

FUZZ_TARGETS ?= vortex arrays pco parquet snappy zstd ipc csv json filter cube type
FUZZ_SECONDS ?= 600

fuzz: build/fuzz/build.ninja ## Run libFuzzer on each of FUZZ_TARGETS for FUZZ_SECONDS; needs clang-19
	$(BIN)/cmake --build build/fuzz --target fuzzer
	set -e; for name in $(FUZZ_TARGETS); do \
	  mkdir -p build/fuzz/corpus/$$name fuzz/findings/$$name; \
	  build/fuzz/fuzz/fuzzer --target=$$name build/fuzz/corpus/$$name -artifact_prefix=fuzz/findings/$$name/ \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=20 -malloc_limit_mb=512; \
	done

test-install: build $(VENV)/has-test ## Install the library, check its symbols, and run the examples against it
	$(BIN)/pytest -q tests/embedding/test_installed.py

test-vendored: build/release/build.ninja $(VENV)/has-test ## Build inside a host's project with CLANG, without the fetch
	$(BIN)/pytest -q tests/embedding/test_vendored.py

test-packages: $(VENV)/has-test ## Install the wheel, the sdist and the last commit elsewhere, and run each
	$(BIN)/pytest -q tests/embedding/test_packages.py -k 'not manylinux'

# Measuring. Run nothing else meanwhile.

YARDSTICK := cd bench && $(BIN)/python -m yardstick
RESULTS := $(CURDIR)/build/results

bench: bench-chart bench-conditions bench-parts bench-string-matrix bench-growth bench-node ## Reproduce every published figure and the chart; needs Rust

yardstick: build $(VENV)/has-bench ## Time Tailrace beside its peers; ARGS picks the cases, as in ARGS="scan --check"
	$(YARDSTICK) $(ARGS)

trials: build duckdb $(VENV)/has-bench ## Time whole jobs beside other tools; ARGS picks them, as in ARGS="lake --check"
	cd bench && $(BIN)/python -m trials $(ARGS)

bench-chart: build duckdb $(VENV)/has-bench
	cd bench && $(BIN)/python -m trials --save $(RESULTS)/trials.ndjson
	$(YARDSTICK) --seed 1 --save $(RESULTS)/one-thread.ndjson
	cd bench && $(BIN)/python -m trials.chart $(RESULTS)/trials.ndjson $(RESULTS)/one-thread.ndjson ../docs/speed.svg

bench-conditions: build $(VENV)/has-bench
	$(YARDSTICK) --seed 1 --save $(RESULTS)/two-threads.ndjson --threads 2
	export TAILRACE_SIMD=avx2 && $(YARDSTICK) --seed 1 --save $(RESULTS)/avx2.ndjson
	$(YARDSTICK) --seed 1 --save $(RESULTS)/unmapped.ndjson --no-memory-map strings scan
	$(YARDSTICK) --seed 1 --save $(RESULTS)/first-run.ndjson --first-run

bench-growth: build $(VENV)/has-bench ## Measure time and memory at ten times the rows, columns, chunks and IN list
	$(BIN)/python bench/growth.py

bench-parts: build $(VENV)/has-bench
	cd bench && $(BIN)/python -c 'from yardstick.data import file; file("urls", "2025.vortex", 1); file("nested", "vortex", 1)'
	set -ex; for name in cube direct_strings splits; do build/release/bench/bench_$$name; done
	set -ex; for script in $(filter-out bench/growth.py,$(wildcard bench/*.py)); do $(BIN)/python $$script; done

# The reference's half is a Rust program, which takes about ten minutes to build. One of its crates needs libclang.
MATRIX := $(CURDIR)/build/string-matrix
bench-string-matrix: build
	mkdir -p $(RESULTS)
	cp -pR bench/yardstick/string-matrix build/
	$(BIN)/python cmake/fetch_deps.py $(MATRIX)/deps $(MATRIX)/deps.txt
	cd $(MATRIX) && LIBCLANG_PATH=$(MATRIX)/deps/lib CLANG_PATH=$(MATRIX)/deps/bin/clang cargo build --quiet --release
	taskset -c 0 $(MATRIX)/target/release/string-matrix > $(RESULTS)/string-matrix.csv
	taskset -c 0 build/release/bench/bench_string_matrix $(RESULTS)/string-matrix.csv

# The Node package, which needs Node 20.19 or later

NODE := integrations/node

$(NODE)/node_modules/installed: $(NODE)/package.json
	cd $(NODE) && npm install --silent --no-audit --no-fund --no-package-lock --ignore-scripts
	@touch $@

node: build/release/build.ninja $(NODE)/node_modules/installed ## Build the Node package, from the release build's library
	$(BIN)/cmake -S . -B build/release -DTAILRACE_NODE=ON --log-level=WARNING
	$(BIN)/cmake --build --preset release --target tailrace_node_package

test-node: node ## Lint the Node package, check its types, and run its tests, with Cube's client among them
	cd $(NODE) && npm run --silent lint && npm test --silent

test-node-install: $(VENV)/has-test ## Install the Node package elsewhere, from its folder and from its tarball, and run each
	$(BIN)/pytest -q tests/embedding/test_node_package.py

bench-node: node ## Time Cube's table in Node, beside apache-arrow with JSON.stringify
	node $(NODE)/bench/cube.js

# Other platforms

# build/NAME holds the packages from conda-forge that cmake/platforms/NAME.txt lists.
build/%/fetched: cmake/platforms/%.txt | $(VENV)/has-build
	$(BIN)/python cmake/fetch_deps.py $(@D) $< $(CONDA_PLATFORM)
	@touch $@

# The compiler's specs file only adds an rpath into this checkout, which a wheel must not have.
wheel: build/manylinux-tools/fetched $(VENV)/has-wheel ## Build a wheel in dist/ for any x86-64 Linux with glibc 2.28
	rm -rf build/wheel/plain build/manylinux-tools/lib/gcc/*/*/specs
	$(BIN)/pip wheel . --quiet --no-deps --no-build-isolation --wheel-dir build/wheel/plain -C build-dir=build/wheel/cmake \
	  -C cmake.toolchain-file=cmake/platforms/manylinux.cmake -C cmake.define.TAILRACE_DEPS=$(CURDIR)/build/deps
	$(BIN)/auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --wheel-dir dist build/wheel/plain/*.whl

test-wheel: wheel $(VENV)/has-test ## Install that wheel where there is no compiler, and run it
	$(BIN)/pytest -q tests/embedding/test_packages.py -k manylinux

NEWEST := $(CURDIR)/build/newest

test-newest: build build/newest-python/fetched build/oldest-reader/installed ## Run the Python tests on a wheel for the newest Python
	$(MAKE) wheel $(NEWEST)/has-test VENV=$(NEWEST) PYTHON=build/newest-python/bin/python
	$(NEWEST)/bin/pip install --quiet --force-reinstall --no-deps --no-index --find-links dist tailrace
	PYTHONPATH= $(NEWEST)/bin/python -m pytest

build/arm-libraries/fetched: CONDA_PLATFORM := linux-aarch64
build/arm/build.ninja: | build/release/build.ninja build/arm-tools/fetched build/arm-libraries/fetched

ARM_TOOLS := $(CURDIR)/build/arm-tools
TAILRACE_ON_ARM := $(ARM_TOOLS)/bin/qemu-execve-aarch64 -L $(ARM_TOOLS)/aarch64-conda-linux-gnu/sysroot $(CURDIR)/build/arm/cli/tailrace

test-arm: build/arm/build.ninja $(VENV)/has-test ## Build for Linux on Arm; run the C++ tests and the demo under qemu
	$(BIN)/cmake --build build/arm
	$(BIN)/ctest --test-dir build/arm --output-on-failure
	$(MAKE) demo TAILRACE="$(TAILRACE_ON_ARM)"
	TAILRACE_ON_ARM="$(TAILRACE_ON_ARM)" $(BIN)/pytest -q tests/embedding/test_arm.py

build/macos/build.ninja: | build/release/build.ninja $(VENV)/has-macos

check-macos: build/macos/build.ninja ## Compile every source file for macOS on arm64, without linking
	$(BIN)/ninja -C build/macos -t targets all | sed -n 's/\.o: .*/.o/p' | xargs $(BIN)/ninja -C build/macos -j $(JOBS) -k 0

# Style

format: $(VENV)/has-lint ## Format all code
	$(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

lint: $(VENV)/has-lint ## Check formatting, and run ruff and mypy
	$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

# The build comes first for its generated headers.
tidy: build $(VENV)/has-lint ## Run clang-tidy
	$(BIN)/python $(BIN)/run-clang-tidy.py -quiet -hide-progress -j $(JOBS) -p build/release '^$(CURDIR)/(?!\.venv|build)|/Unity/'
