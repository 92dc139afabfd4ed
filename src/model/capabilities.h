#pragma once

#include <mdspan>

#include "model/body.h"

namespace pgu {

// What a body may offer besides. Scorers ask for these, and never for a class of body.

struct Capability {
  virtual ~Capability() = default;
};

struct Anomalies : Capability {
  // Higher is stranger. Of a clustering, only the clusters marked `normal` count.
  virtual void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                              const std::vector<bool>& normal, double* scores, Scratch& scratch) const = 0;
};

struct Probabilities : Capability {
  // Valid until the scratch is next used.
  struct Shares {
    std::mdspan<const double, std::dextents<size_t, 2>> values;  // by label and point; the rows are padded
    const double* log_densities;
  };

  // Each cluster's probability for each point.
  virtual Shares shares(const double* points, size_t count, Scratch& scratch) const = 0;
  virtual double weight(uint32_t label) const = 0;
  // Of the features, in their own units.
  virtual Matrix feature_covariance(const Encoding& encoding, uint32_t label, const Poll& poll) const = 0;
};

// Points like those of the training rows, from which gaps can be filled.
struct Exemplars : Capability {
  virtual const Matrix& exemplars() const = 0;
};

// point = mean + sum of scores times loadings, plus a remainder.
struct Components : Capability {
  struct Parameters {
    Array<double> mean;
    Matrix loadings;          // k by width
    Matrix unmixing;          // k by width, from offsets to scores; no rows if that is the loadings
    Array<double> scales;     // each score is reported times this
    Array<double> variances;  // of the points along each component
    double total_variance = 0;
  };

  virtual const Parameters& parameters() const = 0;
  virtual void reconstruct(const double* projected, double* point) const = 0;
  // Replaces each NaN with the value that makes the point least strange.
  virtual void fill_gaps(double* point, const Poll& poll) const = 0;
  // The loadings are orthonormal, so the variances add up.
  bool are_principal() const { return parameters().unmixing.columns() == 0; }
};

}  // namespace pgu
