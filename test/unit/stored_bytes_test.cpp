// Fields, the envelope around them, and damaged models.

#include "base/envelope.h"
#include "unit/checks.h"
#include "unit/method_cases.h"

namespace pgu::test {
namespace {

using namespace std::string_literals;

std::string bytes_of(const Value& value) {
  ByteWriter out;
  out.put_value(value);
  return out.bytes();
}

std::string envelope_of(std::initializer_list<std::string_view> tags, StoredKind kind = StoredKind::kModel) {
  EnvelopeWriter envelope(kind);
  for (const std::string_view tag : tags) envelope.section(tag, [&](ByteWriter& out) { out.put_text(tag); });
  return envelope.finish();
}

std::string text_in(std::string_view bytes, std::string_view tag) {
  return EnvelopeReader(bytes, StoredKind::kModel).section(tag, [](ByteReader& in) { return in.get_text(); });
}

TEST(Bytes, ValuesAreTaggedAndLittleEndian) {
  EXPECT_EQ(bytes_of(Value::List{true, "ab", 1.0}),
            "\4\3\0\0\0"
            "\1\1"
            "\3\2\0\0\0ab"
            "\2\0\0\0\0\0\0\xF0\x3F"s);
}

TEST(Bytes, AValueReadsBackAndNoPrefixOfItDoes) {
  const Value value =
      Value::Object{{"a", Value::List{Value(), false, -2.5, "\u20AC"}}, {"", Value::Object{}}};
  const std::string bytes = bytes_of(value);
  EXPECT_TRUE(ByteReader(bytes).get_value() == value);
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_FAULT(ByteReader(bytes.substr(0, length)).get_value(), kDamaged) << length;
}

TEST(Bytes, RefuseWhatNoWriterMakes) {
  Value nested;
  for (int depth = 0; depth < 100; ++depth) nested = Value::List{nested};
  const Value many_nulls = Value::List(2, Value::List(60000));
  for (const Value& value : {Value(kMissing), Value(HUGE_VAL), Value("\xFF"), nested, many_nulls})
    EXPECT_FAULT(ByteReader(bytes_of(value)).get_value(), kDamaged);
  const std::string sevens(16, '\7');
  EXPECT_FAULT(ByteReader(sevens).get_value(), kDamaged);
  EXPECT_FAULT(ByteReader(sevens).get_flag(), kDamaged);
  EXPECT_FAULT(ByteReader(sevens).get_indexes(1, 0x07070707), kDamaged);
  EXPECT_FAULT(ByteReader(sevens).get_numbers(SIZE_MAX / 8 + 2), kDamaged);
  EXPECT_FAULT(ByteReader(sevens).get_matrix(UINT32_MAX, kMaxFeatures), kDamaged);
}

TEST(Envelope, SkipsSectionsThatItDoesNotKnow) {
  EXPECT_EQ(text_in(envelope_of({"LATE", "WANT", "MORE"}), "WANT"), "WANT");
  EXPECT_FAULT(text_in(envelope_of({"LATE"}), "WANT"), kDamaged);
  EXPECT_FAULT(text_in(envelope_of({"WANT", "WANT"}), "WANT"), kDamaged);
  const std::string bytes = envelope_of({"WANT"});
  EXPECT_FAULT(EnvelopeReader(bytes, StoredKind::kModel)
                   .section("WANT", [](ByteReader& in) { return in.get<uint8_t>(); }),
               kDamaged);
}

TEST(Envelope, TellsOtherKindsAndLaterFormatsFromDamage) {
  EXPECT_FAULT(text_in(envelope_of({"WANT"}, StoredKind::kSketch), "WANT"), kBadParameter);
  std::string later = envelope_of({"WANT"});
  later[6] = kFormatVersion + 1;
  stamp_digest(later);
  EXPECT_FAULT(text_in(later, "WANT"), kUnsupported);
}

TEST(Envelope, NoticesEveryFlippedBitAndEveryCut) {
  const std::string bytes = fit_bytes({"kmeans", 2}, mixed_table(6, 1));
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
    EXPECT_FAULT(decode(flipped), kDamaged) << at;
    EXPECT_FAULT(decode(bytes.substr(0, at)), kDamaged) << at;
  }
}

TEST(StoredModels, HoldTheLargestOptions) {
  Value::Object fills;
  for (size_t i = 1; i <= kMaxFeatures; ++i) fills.emplace_back(std::to_string(i), i);
  const Model widest = fit_model({"kmeans", 1, {{"missing", fills}}}, point_table(Matrix(1, kMaxFeatures)));
  EXPECT_EQ(widest.encoding.layout().fill(kMaxFeatures - 1), kMaxFeatures);
  const std::string label(3 * kMiB, 'x');
  const Model wordy =
      fit_model({"kmeans", 1, {{"missing", Value::Object{{"plan", label}}}}}, mixed_table(6, 1));
  EXPECT_TRUE(wordy.encoding.layout().category_fill(2).spelling == label);
}

TEST(ScoreRanks, AreExactForFewScoresAndCloseForMany) {
  const ScoreRanks few({{3, 1}, {1, 2}, {3, 1}, {7, 6}});
  for (const auto& [score, share] : {std::pair(0.0, 0.0), {1, 0}, {2, 0.2}, {3, 0.2}, {7, 0.4}, {8, 1}})
    EXPECT_EQ(few.share_below(score), share) << score;
  Array<std::pair<double, double>> squares;
  for (int i = 0; i < 10000; ++i) squares.emplace_back(i * i, 1);
  const ScoreRanks many(squares);
  for (int i = 0; i < 10000; i += 37) EXPECT_NEAR(many.share_below(i * i), i / 10000.0, 0.005);
}

TEST(StoredSketch, RefusesWeightsThatNoRowsCouldHave) {
  const std::string sketch = fit_bytes({"sketch"}, point_table(matrix_of({{1}, {2}, {9}})));
  // Past the tag and the length: the total weight, that of a slot and of the products, and a row's weight and
  // count.
  const std::pair<const char*, size_t> places[] = {
      {"CENS", 16}, {"STAT", 0}, {"PROD", 0}, {"SAMP", 10}, {"SAMP", 18}};
  for (const auto& [tag, offset] : places) {
    for (const double weight : {5e-315, 1e-200, 1e160}) {
      SCOPED_TRACE(formatted("{} + {} = {}", tag, offset, weight));
      std::string forged = sketch;
      std::memcpy(&forged[forged.find(tag) + 8 + offset], &weight, sizeof weight);
      stamp_digest(forged);
      Sandbox sandbox;
      EXPECT_FAULT(fit_sketches(sandbox.context, {"gmm"}, {forged}), kDamaged);
    }
  }
}

TEST(StoredSketch, KeepsTheLightestAndHeaviestWeightsThroughThinning) {
  for (const double weight : {kMinMagnitude, kMaxWeight}) {
    Table table = point_table(blobs(200, 2, 2, 1));
    table.weights.assign(200, weight);
    const std::string sketch = fit_bytes({"sketch", std::nullopt, {{"rows", 20}}}, table);
    Sandbox sandbox;
    EXPECT_EQ(decode(fit_sketches(sandbox.context, {"kmeans", 2}, {sketch})).body->k(), 2U);
  }
}

}  // namespace
}  // namespace pgu::test
