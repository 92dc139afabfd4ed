#include "labels/keywords.h"

#include <map>
#include <ranges>
#include <set>

#include "unit/checks.h"

namespace pgu::test {
namespace {

struct Text {
  uint32_t label;
  std::set<std::string> words;
};

using Words = std::vector<std::vector<std::string>>;

// Many words are rare, and each label shifts which are common.
std::vector<Text> random_texts(size_t count, uint32_t labels) {
  Random random(1);
  std::vector<Text> texts;
  for (uint32_t i = 0; i < count; ++i) {
    Text text{i < labels ? i : static_cast<uint32_t>(random.below(labels))};
    for (int w = 0; w < 30; ++w)
      text.words.insert(
          formatted("w{}", static_cast<size_t>(std::pow(1e8, random.uniform())) + 3 * size_t{text.label}));
    texts.push_back(std::move(text));
  }
  return texts;
}

Words keywords_of(Context& context, const std::vector<Text>& texts, size_t count) {
  const Charging charging(&context.pool());
  Keywords keywords(context);
  for (const Text& text : texts) {
    keywords.start_text(text.label);
    for (const std::string& word : text.words) keywords.add_word(word, word);
  }
  Words result;
  for (const auto& best : keywords.result(count)) {
    result.emplace_back();
    for (const Keywords::Keyword& keyword : best) result.back().emplace_back(keyword.spelling);
  }
  return result;
}

// The log-likelihood ratio of a two by two table, from its entropies.
Words plain_keywords(const std::vector<Text>& texts, uint32_t labels, size_t count) {
  std::map<std::string, std::vector<double>> hits;
  std::vector<double> sizes(labels);
  for (const Text& text : texts) {
    ++sizes[text.label];
    for (const std::string& word : text.words) ++hits.try_emplace(word, labels).first->second[text.label];
  }
  const auto h = [](double x) { return x > 0 ? x * std::log(x) : 0; };
  const double all = sum_of(sizes);
  Words result(labels);
  for (uint32_t label = 0; label < labels; ++label) {
    std::vector<std::pair<double, std::string>> ranked;
    for (const auto& [word, by_label] : hits) {
      const double size = sizes[label];
      const double inside = by_label[label];
      const double outside = sum_of(by_label) - inside;
      if (inside / size <= outside / (all - size)) continue;
      const double cells = h(inside) + h(outside) + h(size - inside) + h(all - size - outside);
      const double margins = h(size) + h(all - size) + h(inside + outside) + h(all - inside - outside);
      ranked.emplace_back(margins - cells - h(all), word);
    }
    std::ranges::sort(ranked);
    for (const auto& best : ranked | std::views::take(count)) result[label].push_back(best.second);
  }
  return result;
}

TEST(Keywords, MatchAPlainCountWhenTheLogIsSplitAndSpilled) {
  const std::vector<Text> texts = random_texts(6000, 5);
  Sandbox small(kMiB);
  EXPECT_EQ(keywords_of(small.context, texts, 20), plain_keywords(texts, 5, 20));
  EXPECT_GT(small.host.reads, 0U);
  EXPECT_EQ(small.context.pool().used(), 0U);
}

TEST(Keywords, ACancelGivesTheMemoryBack) {
  const std::vector<Text> texts = random_texts(200, 3);
  for (const size_t poll : {1, 5, 100}) {
    Sandbox sandbox;
    sandbox.host.cancel_at_poll = poll;
    EXPECT_THROW(keywords_of(sandbox.context, texts, 5), Cancelled);
    EXPECT_EQ(sandbox.context.pool().used(), 0U);
  }
}

}  // namespace
}  // namespace pgu::test
