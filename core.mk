# The core: everything under src/ that does not see PostgreSQL. The extension, the unit tests and the fuzzers share it.
# Set CORE_BUILD and CORE_EXTRA_FLAGS to build a variant, such as one with sanitizers.

CORE_BUILD ?= build/core
CORE_CXX ?= $(shell command -v ccache) g++
CORE_OPTIMIZE ?= -O3
CORE_SOURCES := $(sort $(shell find src -name '*.cpp' -not -path 'src/pg/*'))
CORE_OBJECTS := $(CORE_SOURCES:src/%.cpp=$(CORE_BUILD)/%.o)
CORE_LIBS := $(shell pkg-config --libs libhwy libutf8proc) -pthread

CORE_WARNINGS := -Wall -Wextra $(WERROR) -Wno-missing-field-initializers

# Contraction would let the reference distance differ between CPUs. Eigen's assertions would abort the backend.
CORE_FLAGS := -std=c++23 $(CORE_OPTIMIZE) -g1 -fPIC -pthread -fvisibility=hidden -fvisibility-inlines-hidden \
  -ffp-contract=off -fno-math-errno $(CORE_WARNINGS) -Isrc \
  $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3 libhwy)) \
  -DEIGEN_NO_DEBUG -DEIGEN_DONT_PARALLELIZE $(CORE_EXTRA_FLAGS)

# Makes clang use the C++ library of g++.
CLANG_FLAGS = --gcc-install-dir=$(dir $(shell g++ -print-libgcc-file-name))

.PHONY: compiler
compiler:
	@scripts/check-compiler $(CORE_CXX)

$(CORE_BUILD)/%.o: src/%.cpp core.mk | compiler
	@mkdir -p $(@D)
	$(CORE_CXX) $(CORE_FLAGS) -MMD -MP -c $< -o $@

-include $(CORE_OBJECTS:.o=.d)

.PHONY: core
core: $(CORE_OBJECTS)
