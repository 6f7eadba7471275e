#include "authoring/variants.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace cugrade::authoring {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::vector<Variant> variants_in(const std::string& list) {
  const TemporaryFolder root;
  write_files(
      root.path(),
      {{"s/a.cu", "todo"}, {"r/a.cu", "one two one three"}, {"r/variants.yaml", "variants:\n" + list}});
  return read_variants({.starter_folder = root.path() / "s",
                        .reference_folder = root.path() / "r",
                        .files = {"a.cu"},
                        .checks = {{.id = "sums"}}})
      .answers;
}

TEST(Variants, EditsReplaceOneTextEveryTextOrARange) {
  const auto variants = variants_in(R"(
- {name: a, edits: {replace: one, with: one!, every: true}}
- {name: b, from: a, edits: {replace: two, through: "!", with: ""}}
- {name: c, from: starter, edits: {replace: todo, with: done}})");
  EXPECT_EQ(variants.at(0).files.at("a.cu"), "one! two one! three");
  EXPECT_EQ(variants.at(1).files.at("a.cu"), "one!  three");
  EXPECT_EQ(variants.at(2).files.at("a.cu"), "done");
}

TEST(Variants, AnEditThatIsStaleOrAmbiguousIsRefused) {
  EXPECT_THAT([] { variants_in("- {name: a, edits: {replace: four, with: x}}"); },
              ThrowsMessage<InputError>(EndsWith("variants.yaml:2: this text is not in the file")));
  EXPECT_THAT([] { variants_in("- {name: a, edits: {replace: one, with: x}}"); },
              ThrowsMessage<InputError>(EndsWith("or add 'every: true'")));
}

TEST(Expectations, EveryKindOfSurpriseIsNamed) {
  const Finding race{FindingKind::race, {"a.cu", 3}, "they meet"};
  const Score score{.score = 5,
                    .checks = {{.id = "a", .status = CheckStatus::passed},
                               {.id = "b", .status = CheckStatus::partial, .findings = {race}},
                               {.id = "c", .status = CheckStatus::blocked}}};
  EXPECT_THAT(differences({.loses = {"b"}, .score = 5, .findings = {{FindingKind::race}}}, score), IsEmpty());
  EXPECT_THAT(
      differences({.loses = {"a"}, .score = 6, .findings = {{FindingKind::race, "x[i]"}}}, score),
      ElementsAre("'a' should cost points, and costs none",
                  "'b' should cost no points, as variants.yaml does not list it: a.cu:3: they meet",
                  "the score should be 6, and is 5", "there should be a finding of kind race at 'x[i]'"));
}

TEST(Expectations, PendingPointsCanGoEitherWay) {
  const Score score{.pending = 9,
                    .checks = {{.id = "a", .status = CheckStatus::pending, .pending = 9, .max_score = 9}}};
  EXPECT_THAT(differences({.loses = {"a"}, .score = 2, .findings = {{FindingKind::too_slow}}}, score),
              IsEmpty());
  EXPECT_THAT(differences({}, score), IsEmpty());
}

}  // namespace
}  // namespace cugrade::authoring
