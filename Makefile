# Debian's Python, which sees Debian's python3-* packages.
PYTHON ?= /usr/bin/python3
VENV := .venv/bin

HASH := \#
# $(call listed,FILES) is the words of files that have comments.
listed = $(shell sed 's/$(HASH).*//' $(1))
RUN_PACKAGES := python3 python3-xlib python3-pil python3-jeepney python3-psutil python3-pyte \
	python3-evdev libxkbcommon-x11-0 libxkbregistry0 netcat-openbsd \
	xvfb openbox dbus at-spi2-core xterm xfonts-base fonts-dejavu-core tesseract-ocr
TEST_PACKAGES := $(RUN_PACKAGES) $(call listed,tests/packages/*.txt)
# For the TypeScript SDKs. Debian's would conflict with a Node.js from elsewhere.
TEST_PACKAGES += $(if $(shell command -v npm),,nodejs npm)

# $(call apt,PACKAGES) installs those that are missing, and removes nothing.
# Of A|B either will do, and the first that exists is taken.
define apt
@missing=$$(for package in $(patsubst %,'%',$(1)); do \
	dpkg-query -Wf '$${db:Status-Status}\n' $$(echo $$package | tr '|' ' ') 2>/dev/null | grep -qx installed || echo $$package; \
done); \
if [ -n "$$missing" ]; then \
	echo Installing $$missing; \
	[ "$$(id -u)" = 0 ] || sudo=sudo; \
	$$sudo apt-get update -qq; \
	names=$$(for package in $$missing; do case $$package in \
		*\|*) apt-cache show $$(echo $$package | tr '|' ' ') 2>/dev/null | sed -n '1s/^Package: //p';; \
		*) echo $$package;; \
	esac; done); \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends --no-remove $$names >/dev/null; \
fi
endef

.PHONY: run test test-all bench soak lint generate record tools install uninstall deb clean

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

SEED ?= 1
REQUESTS ?= 1000000
soak: tools
	$(VENV)/python -m tests.soak $(SEED) $(REQUESTS) $(ONLY)

lint: tools
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy

generate:
	$(PYTHON) -m deskbrid.generator

# The replies in deskbrid-actions(7). ONLY names scenes of tests/recording/scenes.py.
record: tools
	$(call apt,$(call listed,tests/packages/slow/host_bus.txt))
	$(VENV)/python -m tests.recording $(ONLY)
	@$(MAKE) -s generate

tools:
	$(call apt,$(TEST_PACKAGES))
	@$(MAKE) -s .venv/installed

.venv/installed: tests/requirements.txt
	$(PYTHON) -m venv .venv
	$(VENV)/pip install -q -r $<
	touch $@

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc
# systemd looks in lib under /usr and /usr/local, and in share under ~/.local.
UNITDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),$(PREFIX)/lib,$(DATADIR))/systemd/user
SITE_FOLDERS = $(shell $(PYTHON) -c 'import site; print(*site.getsitepackages(), site.getusersitepackages())')
PYTHONDIR ?= $(firstword $(filter $(PREFIX)/lib/%,$(SITE_FOLDERS)) $(PREFIX)/lib/deskbrid)

# Each is SOURCE:DESTINATION.
UNITS := deskbrid/daemon/units
FILES = deskbrid.py:$(BINDIR)/deskbrid \
	$(foreach page,$(wildcard man/*.[157]),$(page):$(DATADIR)/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
	$(foreach unit,$(wildcard $(UNITS)/*.service $(UNITS)/*.socket),$(unit):$(UNITDIR)/$(notdir $(unit))) \
	$(UNITS)/deskbrid.desktop:$(SYSCONFDIR)/xdg/autostart/deskbrid.desktop \
	deskbrid/cli/shells/deskbrid.bash:$(DATADIR)/bash-completion/completions/deskbrid \
	deskbrid/cli/shells/deskbrid.fish:$(DATADIR)/fish/vendor_completions.d/deskbrid.fish \
	deskbrid/cli/shells/deskbrid.zsh:$(ZSHDIR)/_deskbrid
ZSHDIR ?= $(DATADIR)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)
EXTENSIONS = $(DATADIR)/gnome-shell/extensions
# The extension has one form before GNOME 45, and another since.
GNOME_VERSION ?= $(or $(shell gnome-shell --version 2>/dev/null | grep -o '[0-9]\+' | head -n 1),48)
ONE_WORD = $(if $(word 2,$(PREFIX)),$(error PREFIX must have no spaces))

install:
	$(ONE_WORD)rm -rf '$(DESTDIR)$(PYTHONDIR)/deskbrid'
	find deskbrid \( -name __pycache__ -o -path $(UNITS) \) -prune -o -type f \
		-exec install -Dm644 {} '$(DESTDIR)$(PYTHONDIR)/{}' \;
	@for pair in $(FILES); do \
		sed 's|@BINDIR@|$(BINDIR)|g' $${pair%%:*} | install -vDm644 /dev/stdin '$(DESTDIR)'$${pair#*:} || exit; \
	done
	sed -i -e '1s|.*|#!$(shell command -v $(PYTHON))|' '$(DESTDIR)$(BINDIR)/deskbrid' \
		$(if $(filter $(PYTHONDIR),$(SITE_FOLDERS)),,-e '/^import sys$$/a sys.path.insert(0, "$(PYTHONDIR)")')
	chmod 755 '$(DESTDIR)$(BINDIR)/deskbrid'
	umask 022 && $(PYTHON) -Bc 'import sys; from deskbrid.setup.gnome import write_extension; write_extension(sys.argv[1], $(GNOME_VERSION))' '$(DESTDIR)$(EXTENSIONS)'
	$(if $(DESTDIR),,umask 022 && $(PYTHON) -m compileall -q $(PYTHONDIR)/deskbrid)

uninstall:
	$(ONE_WORD)rm -rf '$(DESTDIR)$(PYTHONDIR)/deskbrid' '$(DESTDIR)$(EXTENSIONS)/deskbrid@deskbrid'
	@for pair in $(FILES); do rm -fv '$(DESTDIR)'$${pair#*:}; done

# From a copy, since dpkg-buildpackage writes beside its folder. The packages end up in build/.
deb:
	$(call apt,build-essential debhelper dh-python)
	rm -rf build/deskbrid && mkdir -p build/deskbrid
	tar -c --exclude=./build --exclude-vcs \
		--exclude=.venv --exclude='.*_cache' --exclude=.hypothesis --exclude=__pycache__ \
		--exclude='*.egg-info' . | tar -xC build/deskbrid
	cd build/deskbrid && dpkg-buildpackage --no-sign
	rm -rf build/deskbrid

clean:
	rm -rf .venv build *.egg-info .*_cache .hypothesis
	find . -name __pycache__ -prune -exec rm -r {} +
