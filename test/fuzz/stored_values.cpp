#include "fuzz/stored_values.h"

#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/envelope.h"
#include "base/random.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace pgu::test {
namespace {

constexpr size_t kSectionHeaderBytes = 8;

struct Section {
  size_t start;  // of the payload
  uint32_t length;
};

std::vector<Section> sections_of(const uint8_t* data, size_t size) {
  std::vector<Section> sections;
  for (size_t start = kEnvelopeHeaderBytes + kSectionHeaderBytes; start <= size;) {
    uint32_t length = 0;
    std::memcpy(&length, data + start - sizeof length, sizeof length);
    if (length > size - start) break;
    if (length > 0) sections.push_back({start, length});
    start += length + kSectionHeaderBytes;
  }
  return sections;
}

// Replaces something that looks like a double of ordinary size.
void plant_extreme_number(uint8_t* payload, size_t length, Random& random) {
  constexpr std::array kExtremes = {0.0, 5e-324, 1e-300, 1e-160, 1e-100, 1e-20,
                                    1.0, 0x1p53, 1e50,   1e100,  1e160,  1.7e308};
  for (int tries = 0; tries < 64 && length >= sizeof(double); ++tries) {
    uint8_t* place = payload + random.below(length - sizeof(double) + 1);
    double number = 0;
    std::memcpy(&number, place, sizeof number);
    if (!(std::abs(number) > 1e-6 && std::abs(number) < 1e6)) continue;
    number = kExtremes[random.below(kExtremes.size())] * (random.below(4) == 0 ? -1 : 1);
    std::memcpy(place, &number, sizeof number);
    return;
  }
}

}  // namespace

size_t mutate_stored_value(uint8_t* data, size_t size, size_t most, unsigned seed) {
  Random random(seed);
  const std::vector<Section> sections = sections_of(data, size);
  if (sections.empty() || size > most || random.below(8) == 0) return LLVMFuzzerMutate(data, size, most);
  const Section section = sections[random.below(sections.size())];
  uint8_t* payload = data + section.start;
  if (random.below(3) == 0) {
    plant_extreme_number(payload, section.length, random);
    return size;
  }
  const std::vector<uint8_t> rest(payload + section.length, data + size);
  const size_t room = random.below(2) == 0 ? section.length : most - section.start - rest.size();
  const auto length = static_cast<uint32_t>(LLVMFuzzerMutate(payload, section.length, room));
  std::memcpy(payload - sizeof length, &length, sizeof length);
  std::copy(rest.begin(), rest.end(), payload + length);
  return section.start + length + rest.size();
}

}  // namespace pgu::test
