#include "pg/spill_file.h"

#include "pg/guard.h"

namespace pgu::pg {
namespace {

constexpr size_t kLargestTransfer = 4 << 20;

File file = -1;
// The file may outlive the subtransaction or portal that first wrote to it, so no owner of theirs may close
// it.
ResourceOwner owner = nullptr;

// PostgreSQL closes leftover temporary files just after this, and would leave us a stale handle.
void at_transaction_event(XactEvent event, void* /*argument*/) {
  if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PARALLEL_PRE_COMMIT &&
      event != XACT_EVENT_PRE_PREPARE) {
    close_spill_file();
  }
}

void open_file() {
  if (owner == nullptr) {
    call_postgres([] {
      RegisterXactCallback(at_transaction_event, nullptr);
      owner = ResourceOwnerCreate(nullptr, "pg_unsupervised");
    });
  }
  call_postgres(PrepareTempTablespaces);
  ResourceOwner before = std::exchange(CurrentResourceOwner, owner);
  try {
    file = call_postgres([] { return OpenTemporaryFile(false); });
  } catch (...) {
    CurrentResourceOwner = before;
    throw;
  }
  CurrentResourceOwner = before;
}

// move(data, amount, offset) is FileRead or FileWrite, which may stop short.
template <class Move>
void transfer(uint64_t offset, char* data, size_t bytes, const char* verb, const Move& move) {
  if (file < 0) open_file();
  call_postgres([&] {
    for (size_t done = 0; done < bytes;) {
      errno = 0;
      const auto moved = move(data + done, static_cast<int>(std::min(bytes - done, kLargestTransfer)),
                              static_cast<off_t>(offset + done));
      if (moved <= 0) {
        if (errno == 0) errno = EIO;
        ereport(ERROR, (errcode_for_file_access(),
                        errmsg("could not %s file \"%s\": %m", verb, FilePathName(file))));
      }
      done += static_cast<size_t>(moved);
    }
  });
}

}  // namespace

void write_spill_file(uint64_t offset, const std::byte* data, size_t bytes) {
  transfer(offset, const_cast<char*>(reinterpret_cast<const char*>(data)), bytes, "write to",
           [](char* part, int amount, off_t at) {
             return FileWrite(file, part, amount, at, WAIT_EVENT_BUFFILE_WRITE);
           });
}

void read_spill_file(uint64_t offset, std::byte* data, size_t bytes) {
  transfer(offset, reinterpret_cast<char*>(data), bytes, "read from", [](char* part, int amount, off_t at) {
    return FileRead(file, part, amount, at, WAIT_EVENT_BUFFILE_READ);
  });
}

void close_spill_file() noexcept {
  if (file >= 0) FileClose(std::exchange(file, -1));
}

}  // namespace pgu::pg
