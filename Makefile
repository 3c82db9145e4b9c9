# `make run` and `make test` need only the Swift toolchain: they install the C libraries that are missing.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*let version = "\(.*\)"/\1/p' Sources/WinnowConfig/Version.swift)
SYSTEM := $(shell uname -s | tr '[:upper:]' '[:lower:]')
PACKAGE := winnow-$(VERSION)-$(SYSTEM)-$(shell uname -m)
RELEASE := .build/release/winnow
CODE := Sources Plugins Tests IntegrationTests Benchmarks Scripts
ROOT := $(DESTDIR)$(PREFIX)

ifeq ($(SYSTEM),darwin)
# Homebrew refuses to run as root, so under `sudo make install` only the copying does.
ifeq ($(shell id -u),0)
AS_USER := $(if $(SUDO_USER),sudo -H -u "$(SUDO_USER)" env PATH="$(PATH)")
endif
# macOS has the Swift runtime and libcurl.
FORMULAS := isa-l libdeflate libyaml openssl@3 pcre2
STRIP := strip -x
else
RELEASE_FLAGS := --static-swift-stdlib
STRIP := strip
endif

.PHONY: run test suite test-release release install uninstall package archive deb bench fuzz check-macos check-image lint dependencies clean

run: release
	$(RELEASE) demo --config config/winnow.yaml

test: dependencies
	swift test

# The proxy's tests on the release binary. On Linux, LIBCURL names a folder that holds another libcurl.so.4.
test-release: release
	$(if $(LIBCURL),test -e "$(LIBCURL)/libcurl.so.4")
	WINNOW_TEST_BINARY="$(abspath $(RELEASE))" WINNOW_TEST_LIBRARIES="$(abspath $(LIBCURL))" \
	  swift test --filter WinnowProxyTests

# Gets the JSON Schema Test Suite, which `make test` then includes, and runs it.
suite: dependencies
	Scripts/fetch-suite
	swift test --filter SchemaSuiteTests

release: dependencies
	$(AS_USER) swift build --configuration release --product winnow $(RELEASE_FLAGS)

install: release
	mkdir -p "$(ROOT)/bin" "$(ROOT)/share/winnow" "$(ROOT)/share/doc/winnow" "$(ROOT)/share/bash-completion/completions" \
	  "$(ROOT)/share/zsh/site-functions" "$(ROOT)/share/fish/vendor_completions.d"
	install -m 755 $(RELEASE) "$(ROOT)/bin/winnow"
	$(STRIP) "$(ROOT)/bin/winnow"
	cp -R config/. "$(ROOT)/share/winnow"
	cp -R README.md CHANGELOG.md CONTRIBUTING.md docs "$(ROOT)/share/doc/winnow"
	$(RELEASE) completions bash > "$(ROOT)/share/bash-completion/completions/winnow"
	$(RELEASE) completions zsh > "$(ROOT)/share/zsh/site-functions/_winnow"
	$(RELEASE) completions fish > "$(ROOT)/share/fish/vendor_completions.d/winnow.fish"

uninstall:
	rm -rf "$(ROOT)/bin/winnow" "$(ROOT)/share/winnow" "$(ROOT)/share/doc/winnow" \
	  "$(ROOT)/share/bash-completion/completions/winnow" "$(ROOT)/share/zsh/site-functions/_winnow" \
	  "$(ROOT)/share/fish/vendor_completions.d/winnow.fish"

package: archive $(if $(wildcard /etc/debian_version),deb)

archive: release
	rm -rf .build/archive
	$(MAKE) -o release install DESTDIR= PREFIX=.build/archive/$(PACKAGE)
	tar -czf .build/$(PACKAGE).tar.gz -C .build/archive $(PACKAGE)
	@echo .build/$(PACKAGE).tar.gz

deb: release
	@Scripts/require dpkg-dev
	rm -rf .build/deb
	$(MAKE) -o release install DESTDIR=.build/deb PREFIX=/usr
	@Scripts/debian/build .build/deb $(VERSION) .build

# RECORDINGS is a folder of real responses and the names of some: see Benchmarks/real.py.
bench: release
	python3 Benchmarks/run.py $(RECORDINGS)

fuzz: dependencies
	Tests/Fuzz/run

check-macos: dependencies
	Scripts/macos/check

check-image:
	Scripts/check-image

# Needs ruff, mypy, shellcheck, RuboCop and Go, which .ci/run installs.
lint: dependencies
	swift format lint --strict --parallel --recursive Package.swift $(CODE)
	ruff check --line-length 120 $(CODE)
	find $(CODE) -name '*.py' | xargs -n 1 mypy --strict --ignore-missing-imports
	grep -rlE '^#!.*[/ ](ba)?sh$$' .ci $(CODE) | xargs shellcheck
	rubocop --lint --disable-pending-cops --cache false Formula
	cc -Wall -Werror -fsyntax-only Benchmarks/peers/relay.c
	test -z "$$(gofmt -l Benchmarks/peers)"
	GO111MODULE=off GOPATH=/usr/share/gocode go vet Benchmarks/peers/kin.go

dependencies:
ifeq ($(SYSTEM),darwin)
	@$(AS_USER) brew list $(FORMULAS) > /dev/null 2>&1 || $(AS_USER) brew install $(FORMULAS)
else
	@Scripts/require libcurl4-openssl-dev libyaml-dev libpcre2-dev libdeflate-dev libisal-dev zlib1g-dev libssl-dev
endif

clean:
	rm -rf .build
