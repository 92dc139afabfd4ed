EXTENSION = pg_unsupervised
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)
PG_CONFIG ?= pg_config
PG_MAJOR := $(shell $(PG_CONFIG) --version | sed -E 's/^[^0-9]*([0-9]+).*/\1/')
PG_BUILD ?= build/pg$(PG_MAJOR)

.DEFAULT_GOAL := all
include core.mk

PG_OBJECTS := $(patsubst src/pg/%.cpp,$(PG_BUILD)/%.o,$(sort $(wildcard src/pg/*/*.cpp)))
EXTENSION_SQL := build/$(EXTENSION)--$(EXTVERSION).sql
LIBRARY := $(PG_BUILD)/$(EXTENSION).so

EARLIER_VERSIONS := $(filter-out $(EXTVERSION),$(patsubst sql/released/%.sql,%,$(wildcard sql/released/*.sql)))
EARLIER_SQL := $(EARLIER_VERSIONS:%=build/$(EXTENSION)--%.sql)
UPGRADE_SQL := $(EARLIER_VERSIONS:%=build/$(EXTENSION)--%--$(EXTVERSION).sql)

DATA_built = $(EXTENSION_SQL) $(EARLIER_SQL) $(UPGRADE_SQL)
REGRESS := $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=$(EXTENSION) --encoding=UTF8
EXTRA_CLEAN = build

# PGXS would compile bitcode from C++23 with an older standard.
override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

all: $(LIBRARY)

# On a slow machine, progress notices would show up in the results.
installcheck: export PGOPTIONS += -c $(EXTENSION).progress=-1

BOUNDARY_FLAGS = $(CORE_FLAGS) -fno-strict-aliasing -fwrapv -isystem $(includedir_server) -idirafter $(includedir) \
  -idirafter src/pg/fallback

$(PG_BUILD)/%.o: src/pg/%.cpp core.mk | compiler
	@mkdir -p $(@D)
	$(CORE_CXX) $(BOUNDARY_FLAGS) -MMD -MP -c $< -o $@

-include $(PG_OBJECTS:.o=.d)

# Linked here rather than as MODULE_big, so that each PostgreSQL version has a library of its own in build/.
# The server has loaded the system's libstdc++ for ICU, which may be older than ours. So ours is linked in, and hidden.
$(LIBRARY): $(PG_OBJECTS) $(CORE_OBJECTS) src/pg/exports.map
	$(CORE_CXX) $(CORE_FLAGS) -shared -static-libstdc++ -static-libgcc -Wl,--version-script=src/pg/exports.map \
	  -Wl,-z,relro,-z,now -o $@ $(filter %.o,$^) $(CORE_LIBS)

$(EXTENSION_SQL): sql/extension/expand.awk $(sort $(wildcard sql/extension/*.sql))
	@mkdir -p $(@D)
	awk -f $^ > $@

$(EARLIER_SQL): build/$(EXTENSION)--%.sql: sql/released/%.sql
	install -D -m 644 $< $@

# An upgrade defines everything again in place, so it cannot fall behind the install script, and views stay.
$(UPGRADE_SQL): build/$(EXTENSION)--%--$(EXTVERSION).sql: sql/extension/upgrade.awk sql/released/%.sql $(EXTENSION_SQL)
	awk -f $^ > $@

.PHONY: install-library uninstall-library
install: install-library
install-library: $(LIBRARY)
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)'
	$(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)/'

uninstall: uninstall-library
uninstall-library:
	rm -f '$(DESTDIR)$(pkglibdir)/$(EXTENSION).so'

.PHONY: deb dist
deb: all
	MAKEFLAGS= scripts/build-deb

# The archive for PGXN. It holds the last commit, not the working tree.
dist:
	@mkdir -p build
	git archive --prefix=$(EXTENSION)-$(EXTVERSION)/ -o build/$(EXTENSION)-$(EXTVERSION).zip HEAD

# For scripts: make -s print-EXTVERSION
print-%:
	@echo '$($*)'
