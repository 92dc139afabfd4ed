#include "labels/rule_search.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace pgu::rules {
namespace {

// Bins only choose the column. Its threshold is then placed among the values themselves.
constexpr size_t kBins = 64;
// A condition, and each value that it lists, must add this much to the score to be worth reading.
constexpr double kLeastGain = 0.002;
constexpr double kGainPerValue = 0.0002;
// A rounder threshold may add this share to what the score lacks of 1.
constexpr double kRoundingLoss = 0.01;
// The best first condition need not start the best rule.
constexpr size_t kStarts = 3;

struct Counts {
  double hits = 0;  // the weight of rows with the label
  double all = 0;

  Counts operator+(Counts other) const { return {hits + other.hits, all + other.all}; }
  Counts operator-(Counts other) const { return {hits - other.hits, all - other.all}; }
};

using Mask = Array<uint8_t>;

void list_nodes(Rule& rule, std::vector<Rule*>& nodes) {
  nodes.push_back(&rule);
  for (Rule& part : rule.parts) list_nodes(part, nodes);
}

std::vector<Rule*> nodes_of(Rule& rule) {
  std::vector<Rule*> nodes;
  list_nodes(rule, nodes);
  return nodes;
}

}  // namespace

class RuleSample::Search {
 public:
  Search(const RuleSample& sample, double label)
      : sample_(sample), rows_(sample.weights_.size()), counts_(rows_) {
    for (size_t i = 0; i < rows_; ++i) {
      counts_[i] = {sample.labels_[i] == label ? sample.weights_[i] : 0, sample.weights_[i]};
      total_ = total_ + counts_[i];
    }
  }

  Rule run(size_t conditions) const {
    Scored best{{}, score(total_)};
    const Stake everything{{std::from_range, std::views::iota(0U, static_cast<uint32_t>(rows_))}, {}};
    std::vector<Choice> firsts;
    for (size_t column = 0; column < sample_.columns_.size(); ++column)
      firsts.push_back(best_in_column(everything, column));
    std::ranges::stable_sort(firsts, std::greater(), &Choice::score);
    for (const Choice& first : firsts | std::views::take(kStarts)) {
      const Choice placed = place_threshold(everything, first);
      if (placed.score <= score(total_)) continue;
      Scored found{{Rule::Kind::kCondition, placed.condition}, placed.score - kLeastGain};
      for (size_t used = 1; used < conditions && grow(found); ++used) reconsider(found);
      if (found.score > best.score) best = std::move(found);
    }
    return std::move(best.rule);
  }

 private:
  struct Scored {
    Rule rule;
    double score;  // less the price of its conditions
  };
  struct Choice {
    Condition condition;
    double score = -1;
  };
  // The rows whose fate a condition decides, and the counts of those that pass anyway.
  struct Stake {
    Array<uint32_t> rows;
    Counts passing;
  };

  double score(Counts passing) const { return 2 * passing.hits / (passing.all + total_.hits); }

  // With `fixed` taken to be `outcome`.
  Mask evaluate(const Rule& rule, const Rule* fixed = nullptr, bool outcome = false) const {
    Mask mask(rows_, (&rule == fixed ? outcome : rule.kind == Rule::Kind::kAll) ? 1 : 0);
    if (&rule == fixed) return mask;
    if (rule.kind == Rule::Kind::kCondition) {
      const Condition& condition = rule.condition;
      std::ranges::transform(sample_.binned_[condition.column].values, mask.begin(),
                             [&](double value) { return condition.holds(value); });
    }
    for (const Rule& part : rule.parts) {
      const Mask own = evaluate(part, fixed, outcome);
      for (size_t i = 0; i < rows_; ++i)
        mask[i] = rule.kind == Rule::Kind::kAll ? mask[i] & own[i] : mask[i] | own[i];
    }
    return mask;
  }

  // Between the rows that pass at the least and at the most.
  Stake stake_between(const Mask& least, const Mask& most) const {
    sample_.context_.poll();
    Stake stake;
    for (uint32_t i = 0; i < rows_; ++i) {
      if (least[i] != 0) stake.passing = stake.passing + counts_[i];
      if (least[i] != most[i]) stake.rows.push_back(i);
    }
    return stake;
  }

  Choice best_in_column(const Stake& stake, size_t column) const {
    const Binned& binned = sample_.binned_[column];
    Array<Counts> bins(binned.bin_count + 1);
    for (const uint32_t row : stake.rows) bins[binned.bins[row]] = bins[binned.bins[row]] + counts_[row];
    const Counts nulls = bins.back();
    bins.pop_back();
    const bool is_category = sample_.columns_[column].is_category();
    Array<size_t> order(bins.size());
    std::ranges::iota(order, 0);
    if (is_category) {
      // Values that hardly come stay with those that are not listed.
      std::erase_if(order, [&](size_t bin) { return bins[bin].all <= kGainPerValue * total_.hits; });
      std::ranges::stable_sort(order, {}, [&](size_t bin) { return bins[bin].hits / bins[bin].all; });
    }
    const Counts known = std::ranges::fold_left(bins, Counts(), std::plus());
    Choice best{{.column = column}};
    // Either end of the order, growing, is taken or left out.
    for (const bool from_low : {true, false}) {
      Counts end;
      for (size_t taken = 0; taken <= order.size(); ++taken) {
        if (taken > 0) end = end + bins[order[from_low ? taken - 1 : order.size() - taken]];
        const bool takes_end = !is_category || !from_low;
        const Counts values = takes_end ? end : known - end;
        for (const bool takes_null : {false, true}) {
          const double value =
              score(stake.passing + values + (takes_null ? nulls : Counts())) -
              kGainPerValue * static_cast<double>((is_category ? std::max<size_t>(taken, 1) - 1 : 0) +
                                                  (takes_null ? 1 : 0));
          if (value <= best.score) continue;
          best = {
              {column, takes_null, 0, from_low, std::vector<bool>(is_category ? bins.size() : 0, !takes_end)},
              value};
          for (size_t i = 0; i < taken && is_category; ++i)
            best.condition.members[order[from_low ? i : order.size() - 1 - i]] = takes_end;
        }
      }
    }
    return best;
  }

  // Finds the best threshold among the values, and rounds it.
  Choice place_threshold(const Stake& stake, Choice choice) const {
    Condition& condition = choice.condition;
    const RuleColumn& column = sample_.columns_[condition.column];
    if (column.is_category()) return choice;
    const Binned& binned = sample_.binned_[condition.column];
    Mask at_stake(rows_);
    Counts known;
    Counts base = stake.passing;
    for (const uint32_t row : stake.rows) {
      at_stake[row] = 1;
      if (!std::isnan(binned.values[row])) known = known + counts_[row];
      if (std::isnan(binned.values[row]) && condition.takes_null) base = base + counts_[row];
    }
    // Cut i lies just below values[i].
    Array<double> values;
    Array<double> scores;
    Counts below;
    const auto add_cut = [&](double value) {
      values.push_back(value);
      scores.push_back(score(base + (condition.is_below ? below : known - below)) -
                       (condition.takes_null ? kGainPerValue : 0));
    };
    for (const uint32_t row : binned.order) {
      if (at_stake[row] == 0) continue;
      if (values.empty() || binned.values[row] > values.back()) add_cut(binned.values[row]);
      below = below + counts_[row];
    }
    add_cut(HUGE_VAL);
    const auto best = static_cast<size_t>(std::ranges::max_element(scores) - scores.begin());
    if (best == 0 || best + 1 == values.size()) {
      condition.threshold = best == 0 && values.size() > 1 ? -HUGE_VAL : HUGE_VAL;
      return {condition, scores[best]};
    }
    const double enough = scores[best] - kRoundingLoss * (1 - scores[best]);
    size_t first = best;
    size_t last = best;
    while (first > 1 && scores[first - 1] >= enough) --first;
    while (last + 2 < values.size() && scores[last + 1] >= enough) ++last;
    const std::optional<double> threshold = roundest(column.kind, values[first - 1], values[last]);
    if (!threshold) return {};
    condition.threshold = *threshold;
    return {condition, scores[std::ranges::lower_bound(values, *threshold) - values.begin()]};
  }

  Choice best_condition(const Stake& stake) const {
    Choice best;
    for (size_t column = 0; column < sample_.columns_.size() && !stake.rows.empty(); ++column) {
      if (Choice choice = best_in_column(stake, column); choice.score > best.score) best = std::move(choice);
    }
    return best.score < 0 ? best : place_threshold(stake, std::move(best));
  }

  double score(const Mask& passing) const { return score(stake_between(passing, passing).passing); }

  // Joins the best further condition to any part of the rule. False if none is worth it.
  bool grow(Scored& found) const {
    const Mask now = evaluate(found.rule);
    const double before = score(now);
    Choice best{{}, before + kLeastGain};
    std::pair<Rule*, Rule::Kind> place{};
    for (Rule* node : nodes_of(found.rule)) {
      for (const Rule::Kind kind : {Rule::Kind::kAll, Rule::Kind::kAny}) {
        const bool widens = kind == Rule::Kind::kAny;
        const Mask other = evaluate(found.rule, node, widens);
        Choice choice = best_condition(widens ? stake_between(now, other) : stake_between(other, now));
        if (choice.score <= best.score) continue;
        best = std::move(choice);
        place = {node, kind};
      }
    }
    const auto [node, kind] = place;
    if (node == nullptr) return false;
    if (node->kind != kind) *node = {kind, {}, {std::move(*node)}};
    node->parts.push_back({Rule::Kind::kCondition, std::move(best.condition)});
    found.score += best.score - before - kLeastGain;
    return true;
  }

  // Chooses each condition again, given the others.
  void reconsider(Scored& found) const {
    for (Rule* node : nodes_of(found.rule)) {
      if (node->kind != Rule::Kind::kCondition) continue;
      const double before = score(evaluate(found.rule));
      Choice choice =
          best_condition(stake_between(evaluate(found.rule, node, false), evaluate(found.rule, node, true)));
      if (choice.score <= before) continue;
      node->condition = std::move(choice.condition);
      found.score += choice.score - before;
    }
  }

  const RuleSample& sample_;
  size_t rows_;
  Array<Counts> counts_;
  Counts total_;
};

RuleSample::RuleSample(Context& context, const std::vector<RuleColumn>& columns, const Matrix& rows,
                       Array<double> weights)
    : context_(context), columns_(columns), binned_(columns.size()), weights_(std::move(weights)) {
  for (size_t i = 0; i < rows.rows(); ++i) labels_.push_back(rows[i][columns.size()]);
  for (size_t c = 0; c < columns.size(); ++c) {
    context.poll();
    auto& [values, bins, bin_count, order] = binned_[c];
    bin_count = columns[c].is_category() ? columns[c].values.size() : kBins;
    bins.assign(rows.rows(), static_cast<uint16_t>(bin_count));
    for (uint32_t i = 0; i < rows.rows(); ++i) {
      values.push_back(rows[i][c]);
      if (std::isnan(values[i])) continue;
      if (columns[c].is_category()) bins[i] = static_cast<uint16_t>(values[i]);
      if (!columns[c].is_category()) order.push_back(i);
    }
    std::ranges::sort(order, {}, [&](uint32_t row) { return values[row]; });
    // Equal values share a bin. A common one starts its own, and so does the value after it.
    size_t passed = 0;
    for (const auto equals :
         order | std::views::chunk_by([&](uint32_t a, uint32_t b) { return values[a] == values[b]; })) {
      for (const uint32_t row : equals)
        bins[row] = static_cast<uint16_t>((passed + equals.size() / 2) * kBins / order.size());
      passed += equals.size();
    }
  }
}

Rule RuleSample::best_rule(double label, size_t conditions) const {
  return Search(*this, label).run(conditions);
}

}  // namespace pgu::rules
