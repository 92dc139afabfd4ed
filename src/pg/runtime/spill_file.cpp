#include "pg/runtime/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "base/error.h"
#include "pg/runtime/guard.h"

namespace pgu::pg {
namespace {

constexpr size_t kLargestWrite = 4 << 20;

File file = -1;
int reader = -1;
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

// PostgreSQL closes a File's descriptor whenever it needs one, and its functions are not for threads.
void open_reader() {
  call_postgres([] {
    ReserveExternalFD();
    reader = open(FilePathName(file), O_RDONLY | O_CLOEXEC);
    if (reader >= 0) return;
    ReleaseExternalFD();
    ereport(ERROR, (errcode_for_file_access(), errmsg("could not open file \"%s\": %m", FilePathName(file))));
  });
}

}  // namespace

void write_spill_file(uint64_t offset, const std::byte* data, size_t bytes) {
  if (file < 0) open_file();
  if (reader < 0) open_reader();
  char* text = const_cast<char*>(reinterpret_cast<const char*>(data));
  call_postgres([&] {
    for (size_t done = 0; done < bytes;) {
      const auto written =
          FileWrite(file, text + done, static_cast<int>(std::min(bytes - done, kLargestWrite)),
                    static_cast<off_t>(offset + done), WAIT_EVENT_BUFFILE_WRITE);
      if (written <= 0) {
        ereport(ERROR, (errcode_for_file_access(),
                        errmsg("could not write to file \"%s\": %m", FilePathName(file))));
      }
      done += static_cast<size_t>(written);
    }
  });
}

void read_spill_file(uint64_t offset, std::byte* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t got = pread(reader, data + done, bytes - done, static_cast<off_t>(offset + done));
    if (got > 0) {
      done += static_cast<size_t>(got);
    } else if (got == 0 || errno != EINTR) {
      const std::string cause = std::generic_category().message(got == 0 ? EIO : errno);
      throw Error(Fault::kUnreadableFile, formatted("could not read from the temporary file: {}", cause),
                  "Check the disk that holds temporary files.");
    }
  }
}

void close_spill_file() noexcept {
  if (reader >= 0) {
    close(std::exchange(reader, -1));
    ReleaseExternalFD();
  }
  if (file >= 0) FileClose(std::exchange(file, -1));
}

}  // namespace pgu::pg
