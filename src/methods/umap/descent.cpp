#include "methods/umap/descent.h"

#include <array>

#include "base/random.h"
#include "methods/umap/tuning.h"

// UMAP's stochastic descent, rearranged so that it vectorizes and repeats. In an epoch each row moves only
// itself, and sees the others where the last epoch left them. Every row takes equally many steps, where UMAP
// gives it a number that follows its links' weights; its pulls and pushes balance at the same place.
namespace pgu {
namespace {

using namespace umap_tuning;

class Descent {
 public:
  Descent(Context& context, const FuzzyGraph& graph, const MatrixOf<float>& start, uint64_t seed)
      : context_(context),
        graph_(graph),
        seed_(seed),
        block_rows_(std::min(kBlockRows, round_up(size(), kernels::kMapLanes))),
        last_(start.rows(), size() + block_rows_),
        next_(last_.rows(), last_.columns()),
        partners_(divide_up(size(), block_rows_) * kSlots, block_rows_) {
    for (size_t c = 0; c < start.rows(); ++c) std::copy_n(start[c], size(), last_[c]);
  }

  void run_epoch(size_t epoch, kernels::MapStep step) {
    step.dimensions = last_.rows();
    step.stride = last_.columns();
    // Runs of strangers wrap around the end.
    for (size_t c = 0; c < last_.rows(); ++c) {
      for (size_t i = 0; i < block_rows_; ++i) last_[c][size() + i] = last_[c][i];
    }
    const bool draws = epoch % kEpochsPerDraw == 0;
    const double work = 20.0 * static_cast<double>(last_.size() * kStepsPerEpoch);
    context_.parallel_for(partners_.rows() / kSlots, work, [&](size_t block, size_t) {
      Random random(mix_bits(seed_ + epoch) + block);
      const size_t first = block * block_rows_;
      const size_t count = std::min(block_rows_, size() - first);
      if (draws) {
        for (size_t i = 0; i < count; ++i) draw_partners(first + i, random, partners_[block * kSlots] + i);
      }
      const size_t lanes = round_up(count, kernels::kMapLanes);
      for (size_t c = 0; c < last_.rows(); ++c) std::copy_n(last_[c] + first, lanes, next_[c] + first);
      for (size_t s = 0; s < kStepsPerEpoch; ++s) {
        // Rows are in random order, so a run of them is a sample, and needs no gathering.
        std::array<uint32_t, kernels::kPushesPerStep> strangers{};
        for (uint32_t& stranger : strangers) stranger = static_cast<uint32_t>(random.below(size()));
        const size_t slot = (epoch * kStepsPerEpoch + s) % kSlots;
        kernels::map_step(step, last_.data(), partners_[block * kSlots + slot], strangers.data(), lanes,
                          next_.data() + first);
      }
    });
    std::swap(last_, next_);
  }

  MatrixOf<float> positions() const {
    MatrixOf<float> result(last_.rows(), size());
    for (size_t c = 0; c < last_.rows(); ++c) result.set_row(c, last_[c]);
    return result;
  }

 private:
  size_t size() const { return graph_.size(); }

  // Fills a row's slots with its links, at even steps through their weights. The copies of one link lie
  // apart.
  void draw_partners(size_t row, Random& random, uint32_t* slots) const {
    double total = 0;
    graph_.for_links(row, [&](uint32_t, float weight) { total += weight; });
    const double slots_per_weight = total > 0 ? kSlots / total : 0;
    // A link writes itself at the first slot that is free, and the next overwrites it if it won none.
    std::array<uint32_t, kSlots + 1> starts;
    starts.fill(UINT32_MAX);
    double reached = random.uniform();
    graph_.for_links(row, [&](uint32_t other, float weight) {
      starts[std::min(static_cast<size_t>(reached), kSlots)] = other;
      reached += weight * slots_per_weight;
    });
    const size_t turn = random.below(kSlots);
    auto partner = static_cast<uint32_t>(row);
    for (size_t s = 0; s < kSlots; ++s) {
      partner = starts[s] != UINT32_MAX ? starts[s] : partner;
      slots[(turn + s * kSlotStride) % kSlots * block_rows_] = partner;
    }
  }

  Context& context_;
  const FuzzyGraph& graph_;
  uint64_t seed_;
  size_t block_rows_;
  MatrixOf<float> last_;
  MatrixOf<float> next_;
  MatrixOf<uint32_t> partners_;  // for each block and slot, those of the block's rows
};

}  // namespace

MatrixOf<float> descend(Context& context, const FuzzyGraph& graph, const MatrixOf<float>& start,
                        kernels::MapCurve curve, uint64_t seed) {
  context.set_phase("laying out the map");
  Descent descent(context, graph, start, mix_bits(seed));
  for (size_t epoch = 0; epoch < kEpochs; ++epoch) {
    const double progress = static_cast<double>(epoch) / kEpochs;
    context.set_progress(progress);
    // Squared, so that more of the steps are the small ones that settle near neighbors.
    const double rate = (1 - progress) * (1 - progress);
    descent.run_epoch(epoch, {.curve = curve,
                              .pull = static_cast<float>(rate),
                              .push = static_cast<float>(rate * kLastPush * progress)});
  }
  return descent.positions();
}

}  // namespace pgu
