#include "fuzz/driver.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "base/envelope.h"
#include "base/text.h"

namespace pgu::test {
namespace {

// PostgreSQL converts messages from UTF-8, and fails on anything else.
void require_presentable(const Error& error) {
  require(is_valid_text(error.what()) && is_valid_text(error.hint()), "an error's text is not UTF-8");
  require(!error.hint().empty(), "an error has no hint");
}

}  // namespace

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "finding: %s\n", what);
  std::abort();
}

std::string with_digest_repaired(std::string_view bytes) {
  std::string repaired(bytes);
  if (repaired.size() >= kEnvelopeHeaderBytes) stamp_digest(repaired);
  return repaired;
}

Table rows_for(const Layout& layout) {
  Table table{layout.source(), blobs(4, layout.slots(), 2, 1, 2)};
  for (size_t slot = 0; slot < layout.slots(); slot += 2) table.values[3][slot] = kMissing;
  return table;
}

void try_fit(const std::function<void(Context&)>& fit) {
  Sandbox sandbox(64 * kKiB);
  sandbox.host.cancel_at_poll = 2000;
  try {
    fit(sandbox.context);
  } catch (const Error& error) {
    require_presentable(error);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch)
  }
  require(sandbox.context.pool().used() == 0, "a fit has left memory in the pool");
}

}  // namespace pgu::test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* directory = std::getenv("FUZZ_SEED_DIRECTORY");  // NOLINT(concurrency-mt-unsafe)
  if (directory == nullptr) return 0;
  size_t count = 0;
  for (const std::string& seed : pgu::test::seeds())
    std::ofstream(pgu::formatted("{}/seed-{}", directory, ++count), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    pgu::test::run({reinterpret_cast<const char*>(data), size});
  } catch (const pgu::Error& error) {
    pgu::test::require_presentable(error);
  }
  return 0;
}
