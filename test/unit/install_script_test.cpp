// The install script against the descriptors of the methods.

#include <gmock/gmock.h>

#include <cstdio>
#include <ranges>

#include "unit/support.h"

namespace pgu::test {
namespace {

using testing::HasSubstr;

std::string output_of(const std::string& command) {
  std::string output;
  // NOLINTNEXTLINE(bugprone-command-processor)
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  for (int letter = 0; (letter = fgetc(pipe.get())) != EOF;) output += static_cast<char>(letter);
  return output;
}

size_t occurrences(std::string_view text, std::string_view part) {
  return static_cast<size_t>(std::ranges::distance(std::views::split(text, part))) - 1;
}

TEST(InstallScript, HasEachFormOfEachMethodAndNoOther) {
  const std::string script = output_of("awk -f sql/extension/expand.awk sql/extension/*.sql");
  size_t forms = 0;
  for (const Method* method : kMethods) {
    std::vector<std::string> arguments = {"features anycompatible", "options jsonb", "weight float8"};
    if (method->n.kind != SecondArgument::Kind::kNone)
      arguments.insert(arguments.begin() + 1,
                       method->n.kind == SecondArgument::Kind::kCount ? "n bigint" : "n float8");
    for (; !arguments.empty(); arguments.pop_back(), ++forms) {
      const size_t start =
          script.find(formatted("CREATE AGGREGATE {}({})", method->function, listed(arguments)));
      ASSERT_NE(start, std::string::npos) << method->function << "(" << listed(arguments) << ")";
      const std::string definition = script.substr(start, script.find(';', start) - start);
      EXPECT_EQ(definition.contains("COMBINEFUNC"), !method->keeps_rows()) << definition;
    }
  }
  EXPECT_EQ(occurrences(script, "FINALFUNC = fit_final"), forms);
}

TEST(InstallScript, AFunctionMayHaveTraitsOfItsOwn) {
  const std::string script = output_of(
      R"(printf '@function f(x int) int | STRICT COST 7 SUPPORT g\nOne.\n@function w(x int) bigint | WINDOW\nTwo.\n' |)"
      " awk -f sql/extension/expand.awk");
  EXPECT_THAT(script, HasSubstr("RETURNS int\n  AS 'MODULE_PATHNAME', 'pgu_f' LANGUAGE C IMMUTABLE PARALLEL "
                                "SAFE STRICT COST 7 SUPPORT g;"));
  EXPECT_THAT(
      script,
      HasSubstr(
          "RETURNS bigint\n  AS 'MODULE_PATHNAME', 'pgu_w' LANGUAGE C IMMUTABLE PARALLEL SAFE WINDOW;"));
}

TEST(InstallScript, AnUpgradeCreatesOnlyTheTypesThatAreNew) {
  const std::string script = output_of(R"(bash -c '
      expand() { printf "$1" | awk -f sql/extension/expand.awk; }
      old="@type a(x int)\nOne.\n@function f(x int) a\nTwo.\n"
      awk -f sql/extension/upgrade.awk <(expand "$old") <(expand "$old@type b(y text[], z int)\nThree.\n")')");
  EXPECT_EQ(occurrences(script, "TYPE a AS"), 0U);
  EXPECT_THAT(script, HasSubstr("\nCREATE TYPE b AS (y text[], z int);\nCOMMENT ON TYPE b IS 'Three.';"));
  EXPECT_THAT(script, HasSubstr("\nCREATE OR REPLACE FUNCTION f(x int) RETURNS a"));
}

}  // namespace
}  // namespace pgu::test
