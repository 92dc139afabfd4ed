#pragma once

// A PostgreSQL built against an old glibc, as conda-forge's is, includes this header, which glibc has since
// dropped.
#include <locale.h>
