# Programs that the tests need and Debian lacks go here, outside the checkout.
export HEEDFUL_TOOLS ?= $(HOME)/.cache/heedful
export HEEDFUL_CORPUS ?= $(abspath ../shared/corpus)
export PATH := $(PATH):$(HOME)/.cargo/bin:$(HEEDFUL_TOOLS)/ntfy/bin
PYTHON := $(HEEDFUL_TOOLS)/python/bin

.PHONY: build demo command test test-python lint bench bench-build soak simulation kills fuzz models voice-types fixtures

build: command
	scripts/setup.sh ffmpeg

demo: command
	target/release/heedful demo

command:
	scripts/setup.sh build
	cargo build --release --locked

test: lint
	scripts/setup.sh test
	cargo test --workspace --locked

# The package is installed as a user installs it, but with only the inner loops optimized. The command is the tests' own.
test-python:
	scripts/setup.sh build ffmpeg python
	cargo build --workspace --locked --bins --tests
	CARGO_TARGET_DIR=$(abspath target/python) MATURIN_PEP517_ARGS="--profile quick" \
	  $(PYTHON)/pip install -q --disable-pip-version-check ./bindings/python
	HEEDFUL_COMMAND=$(abspath target/debug/heedful) $(PYTHON)/pytest -q bindings/python/tests

lint:
	scripts/setup.sh build lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --features heedful-fuzz/run --locked -- -D warnings
	$(PYTHON)/ruff format --check .
	$(PYTHON)/ruff check .
	$(PYTHON)/mypy

# Fits the shipped models again, on the pool that docs/model-card.md describes. An interrupted run resumes, and a finished
# model waits in target/ for the other.
FITTED := target/models/default.safetensors target/models/open.safetensors
TRAIN = mkdir -p $(@D) && target/release/heedful train --corpus "$(or $(POOL),$(error name the pool's folder in POOL))" \
  --recipe tools/lab/recipes/refit.toml --from core/models/format-2/$(@F) --carry-over core/models/format-1/open.safetensors -o $@
models: $(FITTED)
	mv $(FITTED) core/detector/models/

target/models/default.safetensors: | build
	$(TRAIN) --carry-over core/models/format-1/default.safetensors --carry-over core/models/format-2/open.safetensors

target/models/open.safetensors: | build
	$(TRAIN) --open-only --steps 5000

voice-types: build
	target/release/heedful train --corpus "$(POOL)" --recipe tools/lab/recipes/voice-types.toml \
	  --from core/models/format-2/default.safetensors -o tools/lab/models/voice-types.safetensors --force

# docs/performance.md says what each line means.
bench: bench-build
	@echo "The bindings' library: $$(wc -c < target/release/libheedful_ffi.so) bytes"
	$(MOBILE)/cross.sh size
	for run in 1 2 3 4 5; do target/release/examples/start_bench; done | sort -n -k4 | sed -n 3p
	$(PYTHON)/python scripts/bench/speed.py "$(HEEDFUL_CORPUS)"
	$(PYTHON)/python scripts/bench/live.py "$(HEEDFUL_CORPUS)"
	$(PYTHON)/python scripts/bench/archive.py "$(HEEDFUL_CORPUS)"
	$(PYTHON)/python scripts/bench/wide.py "$(HEEDFUL_CORPUS)"
	$(PYTHON)/python scripts/bench/voice.py "$(HEEDFUL_CORPUS)"
	target/release/examples/report_bench
	target/release/examples/sparse_bench "$(HEEDFUL_CORPUS)"

bench-build: mobile-bench
	scripts/setup.sh build ffmpeg python bench
	cargo build --release --locked -p heedful-ffi
	cargo build --release --locked --bins --example '*_bench'
	$(PYTHON)/pip install -q --disable-pip-version-check ./bindings/python

soak:
	HEEDFUL_SOAK_HOURS=24 cargo test --workspace --locked --test e2e soak -- --nocapture

# `make test` runs one day and 50 kills.
simulation:
	HEEDFUL_SIMULATED_DAYS=30 cargo test --workspace --locked --test simulation -- --nocapture

kills:
	HEEDFUL_KILLS=1000 cargo test --workspace --locked --test e2e kills_ -- --nocapture

# Coverage-guided, for FUZZ_SECONDS on each parser. A finding is left in target/fuzz.
FUZZ_SECONDS ?= 60
fuzz:
	scripts/setup.sh build fuzz
	PATH="$$PATH:$(HEEDFUL_TOOLS)/cargo-fuzz/bin" fuzz/run.sh $(FUZZ_SECONDS)

fixtures:
	scripts/setup.sh fixtures
	$(PYTHON)/python scripts/librosa_reference.py > core/dsp/src/features/librosa.json
	$(PYTHON)/python scripts/sklearn_reference.py > tools/lab/src/study/sklearn.json

include mobile.mk
