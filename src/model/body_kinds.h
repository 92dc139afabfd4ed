#pragma once

#include "base/envelope.h"
#include "model/body.h"

namespace pgu {

// Reads whichever kind of body the envelope holds.
std::unique_ptr<Body> read_body(const EnvelopeReader& envelope, const Encoding& encoding, const Poll& poll);

}  // namespace pgu
