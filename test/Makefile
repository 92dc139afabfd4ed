# Tests of the core, without PostgreSQL. From the repository root: make -f test/Makefile TARGET
#
#   unit   the GoogleTest suite; GTEST_FILTER picks tests
#   asan   the same under AddressSanitizer and UndefinedBehaviorSanitizer
#   tsan   the same under ThreadSanitizer
#   fuzz   each libFuzzer target for FUZZ_RUNS inputs from a fixed seed, or for FUZZ_SECONDS from a random one;
#          FUZZERS picks targets

.DEFAULT_GOAL := unit
.PHONY: unit asan tsan fuzz run-fuzzers

THIS_MAKEFILE := $(lastword $(MAKEFILE_LIST))
include core.mk

# Each variant is this file again, with a build directory and flags of its own.
variant = $(MAKE) --no-print-directory -f $(THIS_MAKEFILE) CORE_BUILD=build/$@ CORE_OPTIMIZE=-O1
MEMORY_CHECKS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
  -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS

asan:
	+$(variant) CORE_EXTRA_FLAGS='$(MEMORY_CHECKS)' unit

tsan:
	+TSAN_OPTIONS=halt_on_error=1 $(variant) CORE_EXTRA_FLAGS=-fsanitize=thread unit

fuzz:
	+$(variant) CORE_CXX='$(shell command -v ccache) clang++-22 $(CLANG_FLAGS)' \
	  CORE_EXTRA_FLAGS='$(MEMORY_CHECKS) -fsanitize=fuzzer-no-link' run-fuzzers

TEST_BUILD := $(CORE_BUILD)/test
UNIT_OBJECTS := $(patsubst test/%.cpp,$(TEST_BUILD)/%.o,$(sort $(wildcard test/unit/*.cpp)))

$(TEST_BUILD)/%.o: test/%.cpp core.mk | compiler
	@mkdir -p $(@D)
	$(CORE_CXX) $(CORE_FLAGS) -O1 -Itest -MMD -MP -c $< -o $@

-include $(wildcard $(TEST_BUILD)/*/*.d)

$(TEST_BUILD)/unit_tests: $(UNIT_OBJECTS) $(CORE_OBJECTS)
	@$(CORE_CXX) $(CORE_FLAGS) -o $@ $^ $(shell pkg-config --libs gtest_main) $(CORE_LIBS)

unit: $(TEST_BUILD)/unit_tests
	$< --gtest_brief=1

FUZZERS ?= $(patsubst test/fuzz/%_fuzzer.cpp,%,$(sort $(wildcard test/fuzz/*_fuzzer.cpp)))
FUZZ_RUNS ?= 3000
FUZZ_LENGTH := $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=$(FUZZ_RUNS))
FUZZ_SHARED := $(patsubst test/%.cpp,$(TEST_BUILD)/%.o, \
  test/unit/support.cpp test/unit/method_cases.cpp $(filter-out %_fuzzer.cpp,$(wildcard test/fuzz/*.cpp)))

.SECONDARY:
$(TEST_BUILD)/%_fuzzer: $(TEST_BUILD)/fuzz/%_fuzzer.o $(FUZZ_SHARED) $(CORE_OBJECTS)
	@$(CORE_CXX) $(CORE_FLAGS) -fsanitize=fuzzer -o $@ $^ $(CORE_LIBS)

run-fuzzers: $(FUZZERS:%=run-fuzzer-%)

# A failing input is left in build/fuzz; pass it to the fuzzer to replay it.
run-fuzzer-%: $(TEST_BUILD)/%_fuzzer
	@rm -rf $<.corpus && mkdir $<.corpus
	@FUZZ_SEED_DIRECTORY=$<.corpus $< $(FUZZ_LENGTH) -timeout=20 -artifact_prefix=$(CORE_BUILD)/$*- $<.corpus \
	  > $<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"
