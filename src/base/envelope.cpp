#include "base/envelope.h"

#include "base/error.h"
#include "base/hash.h"

namespace pgu {
namespace {

constexpr std::string_view kMagic = "PGUN";
constexpr size_t kDigestOffset = 8;
constexpr size_t kTagBytes = 4;
constexpr size_t kMaxSections = 64;

const char* kind_name(StoredKind kind) { return kind == StoredKind::kModel ? "model" : "sketch"; }

// The first eight bytes are the seed, so the digest covers all but itself.
uint64_t digest_of(std::string_view bytes) {
  const std::string_view sections = bytes.substr(kEnvelopeHeaderBytes);
  return hash_bytes(sections.data(), sections.size(), ByteReader(bytes).get<uint64_t>());
}

}  // namespace

std::optional<StoredKind> peek_kind(std::string_view bytes) {
  if (bytes.size() < kEnvelopeHeaderBytes || !bytes.starts_with(kMagic)) return std::nullopt;
  const auto kind = static_cast<StoredKind>(bytes[kMagic.size()]);
  if (kind != StoredKind::kModel && kind != StoredKind::kSketch) return std::nullopt;
  return kind;
}

void stamp_digest(std::string& bytes) {
  const uint64_t digest = digest_of(bytes);
  std::memcpy(bytes.data() + kDigestOffset, &digest, sizeof digest);
}

EnvelopeWriter::EnvelopeWriter(StoredKind kind, size_t expected_bytes) {
  out_.bytes().reserve(expected_bytes + kKiB);
  out_.put_values(kMagic);
  out_.put(kind);
  out_.put(uint8_t{0});
  out_.put(kFormatVersion);
  out_.put(uint64_t{0});
}

size_t EnvelopeWriter::open_section(std::string_view tag) {
  out_.put_raw(tag.data(), kTagBytes);
  out_.put_count(0);
  return out_.bytes().size();
}

void EnvelopeWriter::close_section(size_t start) {
  require_storable(static_cast<double>(out_.bytes().size()));
  const auto length = static_cast<uint32_t>(out_.bytes().size() - start);
  std::memcpy(out_.bytes().data() + start - sizeof length, &length, sizeof length);
}

std::string EnvelopeWriter::finish() {
  stamp_digest(out_.bytes());
  return std::move(out_.bytes());
}

EnvelopeReader::EnvelopeReader(std::string_view bytes, StoredKind expected) {
  const char* hint = expected == StoredKind::kModel
                         ? "Pass the result of a fitting aggregate, such as kmeans_agg."
                         : "A bytea in place of features must come from feature_sketch.";
  const std::optional<StoredKind> kind = peek_kind(bytes);
  if (!kind) {
    throw Error(Fault::kDamaged,
                formatted("expected a {}, got {} bytes that are not one", kind_name(expected), bytes.size()),
                hint);
  }
  require_intact(bytes.size() <= kMaxModelBytes, "it is too large");
  ByteReader header(bytes.substr(kDigestOffset - sizeof kFormatVersion));
  format_ = header.get<uint16_t>();
  require_intact(header.get<uint64_t>() == digest_of(bytes), "its checksum does not match");
  if (format_ == 0 || format_ > kFormatVersion) {
    throw Error(Fault::kUnsupported,
                formatted("expected a {} of format 1 to {}, got format {}", kind_name(*kind), kFormatVersion,
                          format_),
                "It comes from a later release of pg_unsupervised. Upgrade this server, or fit again.");
  }
  if (*kind != expected) {
    throw Error(Fault::kBadParameter,
                formatted("expected a {}, got a {}", kind_name(expected), kind_name(*kind)), hint);
  }
  sections_ = bytes.substr(kEnvelopeHeaderBytes);
}

std::optional<std::string_view> EnvelopeReader::find(std::string_view tag) const {
  std::optional<std::string_view> found;
  ByteReader in(sections_);
  for (size_t seen = 0; in.remaining() > 0; ++seen) {
    require_intact(seen < kMaxSections, "it has too many sections");
    const bool matches = in.get_raw(kTagBytes) == tag;
    const std::string_view payload = in.get_raw(in.get<uint32_t>());
    require_intact(!(matches && found), "a section is repeated");
    if (matches) found = payload;
  }
  return found;
}

}  // namespace pgu
