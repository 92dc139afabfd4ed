#include "base/text.h"

#include "features/text_values.h"
#include "unit/checks.h"

namespace pgu::test {
namespace {

std::vector<double> list_of(std::string_view text) {
  std::vector<double> values = {99};
  parse_number_list(text, values);
  return values;
}

TEST(TextValues, Numbers) {
  EXPECT_EQ(parse_number(" -1.5e3\n"), -1500);
  EXPECT_EQ(parse_number("+.5"), 0.5);
  EXPECT_EQ(parse_number("-Infinity"), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(parse_number("NaN").value()));
  for (const char* text : {"", " ", "+", "+-1", "1 2", "1,5", "0x10", "1e", "1e999"})
    EXPECT_FALSE(parse_number(text)) << text;
}

TEST(TextValues, SparseLists) {
  EXPECT_EQ(list_of("{1:0.5,3:-2}/4"), (std::vector{0.5, 0.0, -2.0, 0.0}));
  EXPECT_EQ(list_of("{}/2"), (std::vector{0.0, 0.0}));
  for (const char* text :
       {"{0:1}/2", "{3:1}/2", "{1.5:1}/2", "{1}/2", "{1:}/2", "{1:1}/", "{1:1}/0", "{1:1}/nan"})
    EXPECT_FAULT(list_of(text), kBadText) << text;
  EXPECT_FAULT(list_of("{1:1}/16001"), kLimit);
}

TEST(TextValues, Lists) {
  for (const char* text : {"{1,2.5}", " [ 1 , 2.5 ] ", "(1,2.5)"})
    EXPECT_EQ(list_of(text), (std::vector{1.0, 2.5}));
  EXPECT_EQ(list_of("7"), std::vector{7.0});
  EXPECT_TRUE(list_of("{ }").empty());
  EXPECT_TRUE(std::isnan(list_of("[1,null]").at(1)));
  for (const char* text : {"{", "{1,2]", "1,2", "{1,}", "{,1}", "{{1},{2}}", "free"})
    EXPECT_FAULT(list_of(text), kBadText) << text;
  std::string widest = "0";
  for (size_t i = 1; i < kMaxFeatures; ++i) widest += ",0";
  EXPECT_EQ(list_of("{" + widest + "}").size(), kMaxFeatures);
  EXPECT_FAULT(list_of("{" + widest + ",0}"), kLimit);
}

TEST(TextValues, Instants) {
  constexpr double kDay = 86400;
  constexpr double kYear2000 = (30 * 365 + 7) * kDay;
  EXPECT_EQ(parse_instant("2000-01-01"), kYear2000);
  EXPECT_EQ(parse_instant("2000-02-29T01:02:03.25Z"), kYear2000 + 59 * kDay + 3723.25);
  for (const char* text : {"2000-01-01T05:30+05:30", "2000-01-01 05:30:00+0530", "1999-12-31T16:00:00-08"})
    EXPECT_EQ(parse_instant(text), kYear2000) << text;
  // 1 BC is the year 0, and 400 years have 146,097 days.
  EXPECT_EQ(parse_instant("0001-01-01T00:00:00 BC"), kYear2000 - 5 * 146097 * kDay);
  EXPECT_EQ(parse_instant("10000-01-01"), kYear2000 + 20 * 146097 * kDay);
  EXPECT_EQ(parse_instant("292000-01-01"), kYear2000 + 725 * 146097 * kDay);
  EXPECT_EQ(parse_instant("5874000-01-01"), kYear2000 + 14680.0 * 146097 * kDay);
  EXPECT_TRUE(std::isnan(parse_instant("-infinity").value()));
  for (const char* text : {"", "1900-02-29", "2000-13-01", "2000-00-10", "2000-1-1", "01/02/2000",
                           "2000-01-01T", "2000-01-01T25:00"})
    EXPECT_FALSE(parse_instant(text)) << text;
}

TEST(TextValues, TimesOfDay) {
  EXPECT_EQ(parse_time_of_day("12:30"), 45000);
  EXPECT_EQ(parse_time_of_day("24:00:00"), 86400);
  EXPECT_EQ(parse_time_of_day("00:00:01.5+01"), 1.5 - 3600);
  for (const char* text : {"12", "12:60", "1:30", "12:30 pm", "12:30+", "24:30"})
    EXPECT_FALSE(parse_time_of_day(text)) << text;
}

TEST(Text, OnlyWellFormedUtf8IsValid) {
  EXPECT_TRUE(is_valid_text("a\u00FC\u20AC\U0010FFFF"));
  EXPECT_FALSE(is_valid_text(std::string(1, '\0')));
  for (const char* text :
       {"\x80", "\xC3", "\xC3(", "\xC0\x80", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"})
    EXPECT_FALSE(is_valid_text(text)) << testing::PrintToString(text);
}

TEST(Text, AbridgingDoesNotCutACharacter) {
  const std::string start(63, 'a');
  EXPECT_EQ(abridged(start + "b"), start + "b");
  EXPECT_EQ(abridged(start + "\u20AC"), start + "...");
}

}  // namespace
}  // namespace pgu::test
