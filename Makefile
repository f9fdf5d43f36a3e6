# CMake does the building. PYTHON= names an interpreter to try before a virtual environment is made.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
export FRIT_BUILD_DIR := $(abspath $(BUILD))

MAKEFLAGS += --no-print-directory
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target
PYTEST = tools/python.sh pytest numpy scipy xdist pytest_timeout hypothesis mpmath $(FRAMEWORKS) -- -m pytest -q

.PHONY: all configure packages run examples bench programs test test-full test-arm test-gpu lint install wheel

all: configure
	$(COMPILE) frit_shared frit_static frit_emulator frit_cli

configure:
	cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF $(FIND_PYTHON) $(CMAKE_FLAGS)

run: configure
	$(COMPILE) panda
	$(BUILD)/examples/panda

examples: configure
	$(COMPILE) run_examples

bench: configure
	$(COMPILE) bench

# The Python package needs NumPy's headers.
programs lint: FIND_PYTHON = -DPython_EXECUTABLE="$$(tools/python.sh numpy -- -c 'import sys; print(sys.executable)')"
programs: configure
	$(COMPILE) all

packages:
	tools/packages.sh

test: packages
	$(MAKE) programs
	$(PYTEST) -n $(JOBS)

test-full: FRAMEWORKS = torch jax distributed array_api_strict pinocchio mujoco
test-full: packages
	$(MAKE) programs
	$(PYTEST) -n $(JOBS) -m ""
	$(MAKE) test-arm

# The CPU's tests, cross-compiled for aarch64 and run under qemu.
test-arm:
	tools/packages.sh gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	tools/arm_expat.sh $(BUILD)/aarch64/expat
	$(MAKE) all
	cmake -S . -B $(BUILD)/aarch64 --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF $(CMAKE_FLAGS) \
	    -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/aarch64-linux-gnu.cmake
	cmake --build $(BUILD)/aarch64 --parallel $(JOBS) --target arm_programs
	FRIT_BUILD_DIR=$(FRIT_BUILD_DIR)/aarch64 PYTHONPATH=tests/port:tests/batch:tests/device \
	    $(PYTEST) -n $(JOBS) -p aarch64 -m "not gpu and not full" \
	    tests/device tests/batch tests/cpu tests/cli tests/examples tests/port/same_bits.py

test-gpu: programs
	$(PYTEST) --require-gpu -n $(JOBS) --maxschedchunk 1 -m "gpu and not full"
	tools/sanitize.sh $(JOBS) $(BUILD)/sanitizer-logs \
	    $(PYTEST) --require-gpu -p no:cacheprovider -m "gpu and sanitize and not full"

lint: configure
	JOBS=$(JOBS) tools/lint.sh $(BUILD)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

wheel:
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) tools/wheel.sh $(BUILD)/wheel dist
