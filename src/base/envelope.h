#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/product_limits.h"

// The frame around every stored value: magic, kind, version, digest, then tagged sections.
namespace pgu {

enum class StoredKind : uint8_t { kModel = 1, kSketch = 2 };

constexpr size_t kEnvelopeHeaderBytes = 16;

// What the header claims; nothing is verified.
std::optional<StoredKind> peek_kind(std::string_view bytes);
// Writes the digest of `bytes` into its header.
void stamp_digest(std::string& bytes);

class EnvelopeWriter {
 public:
  explicit EnvelopeWriter(StoredKind kind, size_t expected_bytes = 0);

  // `tag` has four characters.
  template <class Write>
  void section(std::string_view tag, const Write& write) {
    const size_t start = open_section(tag);
    write(out_);
    close_section(start);
  }
  std::string finish();

 private:
  size_t open_section(std::string_view tag);
  void close_section(size_t start);

  ByteWriter out_;
};

class EnvelopeReader {
 public:
  // Checks the header and the digest.
  EnvelopeReader(std::string_view bytes, StoredKind expected);

  bool has(std::string_view tag) const { return find(tag).has_value(); }
  // `read` must consume the whole section.
  template <class Read>
  auto section(std::string_view tag, const Read& read) const {
    const std::optional<std::string_view> payload = find(tag);
    if (!payload) throw_damaged("a section is missing");
    ByteReader in(*payload, format_);
    auto result = read(in);
    in.expect_end();
    return result;
  }

 private:
  std::optional<std::string_view> find(std::string_view tag) const;

  std::string_view sections_;
  uint16_t format_;
};

}  // namespace pgu
