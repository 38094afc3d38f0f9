# The add-on runs on Blender's Python, and bpy 4.5 exists for 3.11 only.
PYTHON ?= python3.11
VENV ?= .venv
# Without Blender: the Python of .python-version, and the latest release of each library.
LATEST_PYTHON ?= python$(shell cat .python-version)
LATEST := .venv-latest
BIN := $(VENV)/bin
# On Linux, PyPI's torch is a CUDA build of several GB. For the small CPU build, point PIP_EXTRA_INDEX_URL at
# PyTorch's own CPU index.
TORCH ?= torch==2.13.0
# What bpy and Open3D link against, as Debian and Ubuntu name it.
LIBRARIES := libgl1 libegl1 libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxt6 libsm6 libice6 \
	libxkbcommon0 libusb-1.0-0 libudev1 libidn2-0 libgomp1 libgfortran5
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo dist lock test latest-test window-test lint setup

demo: setup
	$(BIN)/python examples/demo.py out

# TARGETS: for example "windows-x64-3.11 macos-arm64-3.13", or "all". The default is this machine.
dist: setup
	$(BIN)/python wheels/build.py $(TARGETS)

lock: setup
	$(BIN)/python wheels/build.py --lock $(TARGETS)

test: setup
	$(BIN)/pytest

latest-test: $(LATEST)/ready
	$(LATEST)/bin/pytest --ignore tests/blender

window-test: setup
	$(SUDO) tests/window/run.sh $(BIN)/python out/window

# mypy needs the repository's folder to have the package's name.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p $(VENV)/typed && ln -sfn "$(CURDIR)" $(VENV)/typed/orthosketch
	MYPYPATH=$(VENV)/typed $(BIN)/mypy -p orthosketch

setup: $(VENV)/ready

# From outside the repository, where pyenv does not apply .python-version.
$(VENV)/ready: pyproject.toml
	cd / && $(PYTHON) -m venv "$(abspath $(VENV))"
	$(BIN)/pip install --quiet "$(TORCH)" --editable ".[dev,benchmark]"
	$(BIN)/python -c "import bpy, open3d" 2>/dev/null || \
		{ $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq $(LIBRARIES); }
	touch $@

$(LATEST)/ready: pyproject.toml .python-version
	$(LATEST_PYTHON) -m venv --clear $(LATEST)
	$(LATEST)/bin/pip install --quiet --editable ".[test]"
	touch $@
