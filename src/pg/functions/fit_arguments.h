#pragma once

#include "fit/method.h"
#include "pg/input/fit_reader.h"
#include "pg/runtime/query.h"

namespace pgu::pg {

// Which arguments of a transition function are which; 0 for one that it lacks. The features are argument 1.
struct Signature {
  int n = 0;
  int options = 0;
  int weight = 0;
};

// The n and options of a group, parsed once. Groups that agree in them share one.
class FitArguments {
 public:
  // `options` is jsonb.
  FitArguments(Context& context, const Method& method, std::optional<double> n, std::optional<Datum> options);

  const std::shared_ptr<const FitOptions>& options() const { return options_; }
  bool has_n(std::optional<double> n) const { return n == n_; }
  bool has_options(std::optional<Datum> options);
  // Throws unless they are this group's.
  void require_same(std::optional<double> n, std::optional<Datum> options);
  FitReader& reader(const Type& type) {
    if (unlikely(!reader_)) reader_.emplace(type, *options_);
    return *reader_;
  }

  // For a parallel worker to hand them on.
  void write(ByteWriter& out) const;
  struct Stored {
    const Method* method;
    std::optional<double> n;
    std::optional<Datum> options;
  };
  static Stored read(ByteReader& in);

 private:
  std::optional<double> n_;
  std::string jsonb_;  // empty for NULL
  std::string last_stored_;

  Reservation memory_;
  std::shared_ptr<const FitOptions> options_;
  std::optional<FitReader> reader_;
};

// One aggregate call in a query.
class FitSite {
 public:
  FitSite(FunctionCallInfo fcinfo, const Method& method, Signature signature);

  const std::shared_ptr<Query>& query() const { return query_; }
  const Type& type() const { return type_; }
  std::shared_ptr<FitArguments> arguments_for_new_group(FunctionCallInfo fcinfo);
  // For each row. Returns its weight, which is 0 if it is to be left out.
  double begin_row(FunctionCallInfo fcinfo, FitArguments& group) {
    Context& context = query_->enter();
    if (unlikely(++rows_ % 1024 == 0)) context.poll();
    if (arguments_vary_) group.require_same(n_of(fcinfo), options_of(fcinfo));
    return signature_.weight == 0 ? 1 : weight_of(fcinfo);
  }

 private:
  std::optional<double> n_of(FunctionCallInfo fcinfo) const;
  std::optional<Datum> options_of(FunctionCallInfo fcinfo) const;
  double weight_of(FunctionCallInfo fcinfo) const;

  std::shared_ptr<Query> query_;
  const Method& method_;
  Signature signature_;
  Type type_;
  bool arguments_vary_ = false;
  size_t rows_ = 0;
  std::shared_ptr<FitArguments> last_;
};

}  // namespace pgu::pg
