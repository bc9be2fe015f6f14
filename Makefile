VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)

# Handed to the shell as variables, so that any file name stays a file name.
override PHOTO := $(value PHOTO)
override DATA := $(value DATA)
export PHOTO DATA

.PHONY: serve identify test test-slow test-full lint models android

serve: .venv/installed
	@.venv/bin/herbify serve --model="$${MODEL:-ensemble}"

identify: .venv/installed
	@.venv/bin/herbify identify --model="$${MODEL:-ensemble}" -- "$${PHOTO:?give a photo: make identify PHOTO=leaf.jpg}"

test: .venv-dev/installed
	.venv-dev/bin/pytest -n 2 --dist=loadfile

test-slow: .venv-dev/installed
	.venv-dev/bin/pytest -n 2 --dist=loadfile -m 'slow and not full'

test-full: .venv-dev/installed
	.venv-dev/bin/pytest -m ""

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports

models: .venv-dev/installed
	PATH="$$PWD/.venv-dev/bin:$$PATH" exports/rebuild.sh "$$DATA"

android:
	$(MAKE) -C android_demo apk

.venv-dev/installed: EXTRAS = [dev]
.venv/installed .venv-dev/installed: pyproject.toml setup.py .python-version
	@$(PYTHON) -V 2>/dev/null | grep -qF 'Python $(VERSION).' || { \
	  echo "Herbify needs Python $(VERSION), the newest that LiteRT and TensorFlow are built for," \
	    "and $(PYTHON) is missing or another version. Get it with 'uv python install $(VERSION)'," \
	    "'pyenv install $(VERSION)' or from python.org, or name it: make PYTHON=/path/to/python" >&2; \
	  exit 1; }
	@echo "Installing into $(@D)" >&2
	@$(PYTHON) -m venv --clear $(@D)
	@$(@D)/bin/pip install --quiet --disable-pip-version-check -e '.$(EXTRAS)' >&2
	@touch $@
