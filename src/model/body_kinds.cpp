#include "model/body_kinds.h"

#include "base/error.h"
#include "model/centers.h"
#include "model/landmark_clusters.h"
#include "model/landmark_map.h"
#include "model/linear_map.h"
#include "model/mixture.h"

namespace pgu {
namespace {

struct BodyKind {
  std::string_view tag;
  std::unique_ptr<Body> (*read)(ByteReader& in, const Encoding& encoding, const Poll& poll);
};

constexpr BodyKind kBodyKinds[] = {
    {Centers::kTag, Centers::read},         {Mixture::kTag, Mixture::read},
    {LinearMap::kTag, LinearMap::read},     {LandmarkClusters::kTag, LandmarkClusters::read},
    {LandmarkMap::kTag, LandmarkMap::read},
};

}  // namespace

std::unique_ptr<Body> read_body(const EnvelopeReader& envelope, const Encoding& encoding, const Poll& poll) {
  for (const BodyKind& kind : kBodyKinds) {
    if (envelope.has(kind.tag))
      return envelope.section(kind.tag, [&](ByteReader& in) { return kind.read(in, encoding, poll); });
  }
  throw Error(Fault::kUnsupported, "expected a kind of model that this release knows, got another",
              "It may come from a later release of pg_unsupervised. Upgrade this server, or fit again.");
}

}  // namespace pgu
