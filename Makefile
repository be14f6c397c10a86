# `make` builds build/novac and needs only a C11 compiler. The other goals:
#
#   dev asan tsan   build/NAME/novac: with assertions and the NIR verifier, and under sanitizers
#   demo            run two example programs
#   test test-full  the tests (FILTER=word picks some), and the matrix of C compilers and sanitizers
#   test-kernel     boot the kernel examples under QEMU
#   campaign        random testing for SECONDS (600), from SEED
#   fuzz            libFuzzer on the parser, the checker and the manifest reader, for SECONDS each
#   coverage        the lines of the safety checks and the back end that the tests run; fails under 95%
#   lint            formatting, static analysis and type checks
#   bench           benchmarks (SUITE=name picks one)
#   vsix            the extension for VS Code, in editors/vscode
#   install dist    PREFIX and DESTDIR apply; a source archive in build/
#   clean

CFLAGS ?= -O2
PREFIX ?= /usr/local
PYTHON ?= python3

BASE_FLAGS := -std=c11 -D_XOPEN_SOURCE=700 -Isrc -pthread
WARNINGS := -Wall -Wextra -Werror
LSP_SOURCES := $(wildcard src/lsp/*.c)
SOURCES := $(filter-out $(LSP_SOURCES),$(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c)))
BIND_SOURCES := $(wildcard tools/bind/*.c)
LLVM ?= $(lastword /usr $(sort $(wildcard /usr/lib/llvm-*/include/clang-c/../..)))
# The programs that novac starts, each only if the library that it needs is installed.
has_header = $(shell $(CC) $(CPPFLAGS) $2 -E -include $1 -xc /dev/null >/dev/null 2>&1 && echo yes)
COMPANIONS = $(if $(call has_header,jansson.h),build/novac-lsp) \
	$(if $(call has_header,clang-c/Index.h,-I$(LLVM)/include),build/novac-bind)
EMBEDDED := $(sort $(foreach folder,$(wildcard lib runtime src assets docs/diagnostics),$(shell find $(folder) -type f ! -name '.*')))

.PHONY: all dev asan tsan demo test test-full test-kernel campaign fuzz fuzzers coverage lint bench vsix install dist clean FORCE
.DELETE_ON_ERROR:
.SUFFIXES:

all: build/novac $(COMPANIONS)
dev asan tsan: %: build/%/novac

# $(call variant,PROGRAM,OBJECT_FOLDER,FLAGS)
define variant
$1: $(SOURCES:%.c=$2/%.o) build/embedded.o build/sources.list
	$$(CC) $3 -pthread $$(LDFLAGS) -o $$@ $$(filter %.o,$$^) -lm $$(LDLIBS)
$2/novac.a: $(filter-out $2/src/cli/main.o,$(SOURCES:%.c=$2/%.o)) build/embedded.o build/sources.list
	@rm -f $$@ && $$(AR) qcs $$@ $$(filter %.o,$$^)
$1-lsp: $(LSP_SOURCES:%.c=$2/%.o) $2/novac.a
	$$(CC) $3 -pthread $$(LDFLAGS) -o $$@ $$^ -ljansson -lm $$(LDLIBS)
$1-bind: $(BIND_SOURCES) tools/bind/bind.h $2/novac.a
	$$(CC) $$(BASE_FLAGS) $$(CPPFLAGS) -I$$(LLVM)/include $3 $$(LDFLAGS) -o $$@ $$(filter-out %.h,$$^) \
		-L$$(LLVM)/lib -lclang -lm $$(LDLIBS)
$2/%.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(BASE_FLAGS) $$(CPPFLAGS) $3 -MMD -MP -c -o $$@ $$<
-include $(SOURCES:%.c=$2/%.d) $(LSP_SOURCES:%.c=$2/%.d)
endef

$(eval $(call variant,build/novac,build/release,$$(CFLAGS) -DNDEBUG))
$(eval $(call variant,build/dev/novac,build/dev,-O0 -g $$(WARNINGS)))
$(eval $(call variant,build/asan/novac,build/asan,-O1 -g -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all))
$(eval $(call variant,build/tsan/novac,build/tsan,-O1 -g -fsanitize=thread))

# A list is rewritten only when it differs, so that adding or removing a file rebuilds what holds it.
build/sources.list: LIST = $(SOURCES)
build/embedded.list: LIST = $(EMBEDDED)
build/%.list: FORCE
	@mkdir -p $(@D)
	@echo $(LIST) | cmp -s - $@ || echo $(LIST) >$@

build/embed: tools/embed.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -o $@ $<

build/embedded.c: build/embed build/embedded.list $(EMBEDDED)
	@build/embed $(EMBEDDED) >$@

build/embedded.o: build/embedded.c src/build/embedded.h
	$(CC) $(BASE_FLAGS) -c -o $@ $<

demo: build/novac
	build/novac run examples/wc/wc.nova -- README.md Makefile examples/wc/wc.nova
	build/novac run examples/json-format/json-format.nova -- examples/json-format/sample.json

test: build/dev/novac
	@tools/need-packages python3 libjansson-dev libclang-dev && $(MAKE) -s $<-lsp $<-bind
	$(PYTHON) tests/run.py --novac $< $(FILTER)

test-full: build/novac build/dev/novac build/asan/novac build/tsan/novac
	@tools/need-packages python3 libjansson-dev libclang-dev && $(MAKE) -s build/asan/novac-lsp build/asan/novac-bind
	$(PYTHON) tests/run.py --novac build/dev/novac --full $(FILTER)

test-kernel: build/dev/novac
	@tools/need-packages python3
	$(PYTHON) tests/run.py --novac build/dev/novac --full test_kernel_boot

campaign: build/novac
	@tools/need-packages python3 gcc clang tcc rustc
	cd tests && $(PYTHON) -m campaign --novac ../$< --seconds $(or $(SECONDS),600) $(if $(SEED),--seed $(SEED))

FUZZERS := parser checker manifest
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
$(eval $(call variant,build/fuzz/novac,build/fuzz,$$(FUZZ_FLAGS) -fsanitize=fuzzer-no-link))
$(FUZZERS:%=build/fuzz/%): build/fuzz/%: tests/fuzz/%.c build/fuzz/novac.a
	$(CC) $(BASE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ -lm

# Each runs in a folder of its own, which keeps its corpus and any input that fails.
fuzz: $(FUZZERS:%=fuzz-%)
fuzzers:
	@tools/need-packages clang libclang-rt-dev
	$(MAKE) CC=clang $(FUZZERS:%=build/fuzz/%)
fuzz-%: fuzzers
	@mkdir -p build/fuzz/$*.run/corpus
	@cp -n $(if $(filter manifest,$*),tests/fuzz/manifest.toml,tests/cases/*/*.nova) build/fuzz/$*.run/corpus
	cd build/fuzz/$*.run && ../$* -max_total_time=$(or $(SECONDS),600) -max_len=8192 -timeout=30 corpus

$(eval $(call variant,build/coverage/novac,build/coverage,-O0 --coverage -fprofile-update=atomic))
coverage:
	@tools/need-packages python3 gcc libclang-dev
	$(MAKE) -s CC=gcc build/coverage/novac build/coverage/novac-bind
	find build/coverage -name '*.gcda' -exec rm {} +
	$(PYTHON) tests/run.py --novac build/coverage/novac tests/cases test_c_ test_split test_cosmoos test_optimiser
	$(PYTHON) tests/line_coverage.py build/coverage

lint:
	@tools/need-packages libjansson-dev libclang-dev gcc clang clang-format clang-tidy flake8 mypy
	tools/lint -isystem $(LLVM)/include $(BASE_FLAGS) $(WARNINGS)

bench: build/novac
	@tools/need-packages python3 libjansson-dev && $(MAKE) -s $<-lsp
	$(PYTHON) bench/run.py --novac $< $(SUITE)

vsix:
	cd editors/vscode && npm ci --no-audit --no-fund && npm run package

SHARE = $(DESTDIR)$(PREFIX)/share
install: build/novac $(COMPANIONS)
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/man/man1" "$(SHARE)/bash-completion/completions" \
		"$(SHARE)/zsh/site-functions" "$(SHARE)/fish/vendor_completions.d"
	install -m 755 $^ "$(DESTDIR)$(PREFIX)/bin"
	$< manual >"$(SHARE)/man/man1/novac.1"
	$< completion bash >"$(SHARE)/bash-completion/completions/novac"
	$< completion zsh >"$(SHARE)/zsh/site-functions/_novac"
	$< completion fish >"$(SHARE)/fish/vendor_completions.d/novac.fish"

dist:
	@mkdir -p build
	name=novac-$$(sed -n 's/^#define NOVAC_VERSION "\(.*\)"/\1/p' src/cli/arguments.h) && \
		git archive --prefix=$$name/ -o build/$$name.tar.gz HEAD

clean:
	rm -rf build
