#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/bytes.h"
#include "features/encoding.h"
#include "kernels/nearest_center.h"

// The part of a model that scores points. Bodies are immutable, and safe to share between threads.
namespace pgu {

// Throws if the query was cancelled.
using Poll = std::function<void()>;

// Buffers that scoring reuses. One for each thread.
struct Scratch {
  NearestCenter::Scratch nearest;
  Panels<double> panels;
  Array<double> values;
  Array<double> work;
  Array<uint32_t> indexes;
};

class Body {
 public:
  Body() = default;
  Body(Body&&) = delete;
  virtual ~Body() = default;

  // Four characters that name its section, and its BodyKind.
  virtual std::string_view tag() const = 0;
  virtual void write(ByteWriter& out) const = 0;
  // Clusters or components.
  virtual size_t k() const = 0;
  // Roughly, as stored.
  virtual size_t bytes() const = 0;
};

// Labels run from 0 in the body's own order, which the model's ClusterTable turns into numbers. Label k() is
// noise.
class Clustering : public Body {
 public:
  // k by width, as points.
  virtual const Matrix& centers() const = 0;
  // `losses`, unless null, receives what the method minimizes. A point's label does not depend on its batch.
  virtual void assign(const double* points, size_t count, uint32_t* labels, double* losses,
                      Scratch& scratch) const = 0;
  virtual uint32_t assign_one(const double* point, Scratch& scratch) const;
  virtual double work_per_row() const { return static_cast<double>(centers().size()); }

  // How badly each coordinate fits the cluster. Returns the cluster's whole cost; lower is better.
  virtual double coordinate_costs(const double* point, uint32_t label, double* costs) const;
};

class DimensionReduction : public Body {
 public:
  // Writes k() values.
  virtual void project(const double* point, double* out, Scratch& scratch) const = 0;
};

// How a kind of body is read. Defining one, beside its class, makes that kind known.
struct BodyKind {
  using Read = std::unique_ptr<Body> (*)(ByteReader& in, const Encoding& encoding, const Poll& poll);

  BodyKind(std::string_view tag, Read read) noexcept
      : tag(tag), read(read), next(std::exchange(first, this)) {}

  static inline const BodyKind* first = nullptr;
  std::string_view tag;
  Read read;
  const BodyKind* next;
};

}  // namespace pgu
