#pragma once

// PostgreSQL redefines names such as snprintf, so the standard library comes first.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// PostgreSQL 15 leaves this empty, which would hide the entry points.
#define PGDLLEXPORT __attribute__((visibility("default")))

extern "C" {
// clang-format off
#include <postgres.h>
// clang-format on
#include <access/detoast.h>
#include <access/htup_details.h>
#include <access/parallel.h>
#include <access/xact.h>
#include <catalog/dependency.h>
#include <catalog/namespace.h>
#include <catalog/pg_collation.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_type.h>
#include <commands/extension.h>
#include <commands/tablespace.h>
#include <executor/spi.h>
#include <fmgr.h>
#include <funcapi.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <nodes/execnodes.h>
#include <optimizer/cost.h>
#include <optimizer/optimizer.h>
#include <storage/fd.h>
#include <storage/ipc.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/date.h>
#include <utils/datum.h>
#include <utils/formatting.h>
#include <utils/geo_decls.h>
#include <utils/guc.h>
#include <utils/inval.h>
#include <utils/json.h>
#include <utils/jsonb.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/resowner.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
#include <utils/tuplestore.h>
#include <utils/typcache.h>
#include <utils/wait_event.h>
}
