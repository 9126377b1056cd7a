# Debian's Python, which sees Debian's python3-* packages.
PYTHON ?= /usr/bin/python3
VENV := .venv/bin

HASH := \#
# $(call listed,FILES) is the words of files that have comments.
listed = $(shell sed 's/$(HASH).*//' $(1))
RUN_PACKAGES := python3 python3-xlib python3-pil libxkbcommon-x11-0 netcat-openbsd \
	xvfb openbox dbus at-spi2-core xterm xfonts-base fonts-dejavu-core
TEST_PACKAGES := $(RUN_PACKAGES) $(call listed,tests/packages/*.txt)

# $(call apt,PACKAGES) installs those that are missing.
define apt
@missing=$$(for package in $(1); do \
	dpkg-query -Wf '$${db:Status-Status}\n' $$package 2>/dev/null | grep -qx installed || echo $$package; \
done); \
if [ -n "$$missing" ]; then \
	echo Installing $$missing; \
	[ "$$(id -u)" = 0 ] || sudo=sudo; \
	$$sudo apt-get update -qq; \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends $$missing >/dev/null; \
fi
endef

.PHONY: run test test-all bench lint generate tools clean

run:
	$(call apt,$(RUN_PACKAGES))
	@exec $(PYTHON) ./deskbrid.py daemon --auto-headless

test: lint
	$(VENV)/pytest -q -n 2 --dist loadfile -m 'not slow'

test-all: lint
	$(call apt,$(call listed,tests/packages/slow/*.txt))
	$(VENV)/pytest -q -n 2 --dist loadfile

bench: tools
	$(call apt,$(call listed,tests/packages/bench/*.txt))
	$(VENV)/python -m tests.bench $(ONLY)

lint: tools
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy

generate:
	$(PYTHON) -m deskbrid.generator

tools:
	$(call apt,$(TEST_PACKAGES))
	@$(MAKE) -s .venv/installed

.venv/installed: tests/requirements.txt
	$(PYTHON) -m venv .venv
	$(VENV)/pip install -q -r $<
	touch $@

clean:
	rm -rf .venv build *.egg-info .*_cache .hypothesis
	find . -name __pycache__ -prune -exec rm -r {} +
