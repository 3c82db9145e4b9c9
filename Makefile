# `make run` and `make test` need only the Swift toolchain: they install the C libraries that are missing.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*let version = "\(.*\)"/\1/p' Sources/WinnowConfig/Version.swift)
SYSTEM := $(shell uname -s | tr '[:upper:]' '[:lower:]')
PACKAGE := winnow-$(VERSION)-$(SYSTEM)-$(shell uname -m)
RELEASE := .build/release/winnow
CODE := Sources Tests Benchmarks
ROOT := $(DESTDIR)$(PREFIX)

ifeq ($(SYSTEM),darwin)
# macOS has the Swift runtime and libcurl.
SWIFT_FLAGS = -Xcc -I$(shell brew --prefix)/include -Xlinker -L$(shell brew --prefix)/lib
STRIP := strip -x
else
RELEASE_FLAGS := --static-swift-stdlib
STRIP := strip
endif

.PHONY: run test release install uninstall package bench fuzz lint dependencies clean

run: release
	$(RELEASE) demo

test: dependencies
	swift test $(SWIFT_FLAGS)

release: dependencies
	swift build --configuration release --product winnow $(RELEASE_FLAGS) $(SWIFT_FLAGS)

install: release
	mkdir -p "$(ROOT)/bin" "$(ROOT)/share/winnow" "$(ROOT)/share/bash-completion/completions" \
	  "$(ROOT)/share/zsh/site-functions" "$(ROOT)/share/fish/vendor_completions.d"
	install -m 755 $(RELEASE) "$(ROOT)/bin/winnow"
	$(STRIP) "$(ROOT)/bin/winnow"
	cp -R config/. "$(ROOT)/share/winnow"
	$(RELEASE) completions bash > "$(ROOT)/share/bash-completion/completions/winnow"
	$(RELEASE) completions zsh > "$(ROOT)/share/zsh/site-functions/_winnow"
	$(RELEASE) completions fish > "$(ROOT)/share/fish/vendor_completions.d/winnow.fish"

uninstall:
	rm -rf "$(ROOT)/bin/winnow" "$(ROOT)/share/winnow" "$(ROOT)/share/bash-completion/completions/winnow" \
	  "$(ROOT)/share/zsh/site-functions/_winnow" "$(ROOT)/share/fish/vendor_completions.d/winnow.fish"

package:
	rm -rf .build/package
	$(MAKE) install DESTDIR= PREFIX=.build/package/$(PACKAGE)
	tar -czf .build/$(PACKAGE).tar.gz -C .build/package $(PACKAGE)
	@echo .build/$(PACKAGE).tar.gz

bench: release
	python3 Benchmarks/run.py

fuzz: dependencies
	Tests/Fuzz/run

# Needs ruff, mypy and shellcheck, which .ci/run installs.
lint:
	swift format lint --strict --parallel --recursive Package.swift $(CODE)
	ruff check --line-length 120 $(CODE)
	find $(CODE) -name '*.py' | xargs -n 1 mypy --strict --ignore-missing-imports
	grep -rlE '^#!.*[/ ](ba)?sh$$' .ci $(CODE) | xargs shellcheck

dependencies:
ifeq ($(SYSTEM),darwin)
	@brew list libdeflate libyaml pcre2 > /dev/null 2>&1 || brew install libdeflate libyaml pcre2
else
	@.ci/require libcurl4-openssl-dev libyaml-dev libpcre2-dev libdeflate-dev
endif

clean:
	rm -rf .build
