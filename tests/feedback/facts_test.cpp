#include "feedback/facts.hpp"

#include <gmock/gmock.h>

#include <set>

namespace cugrade::feedback {
namespace {

using protocol::Fact;

/// One message for each value of an enum in a fact.
template <class What, class Enum>
std::set<std::string> messages_over(Enum What::*member) {
  std::set<std::string> messages;
  for (int value = 0; value <= static_cast<int>(Enum::last); ++value) {
    What what;
    what.*member = static_cast<Enum>(value);
    messages.insert(finding_for({.what = what}).message);
  }
  EXPECT_THAT(messages, testing::Each(testing::Not(testing::HasSubstr("{"))));
  return messages;
}

TEST(Facts, EachReasonEndingAndLackHasItsOwnWords) {
  EXPECT_EQ(messages_over(&fact::RefusedCall::reason).size(), static_cast<int>(fact::Reason::last) + 1);
  EXPECT_EQ(messages_over(&fact::UnfinishedKernel::ending).size(),
            static_cast<int>(fact::UnfinishedKernel::Ending::last) + 1);
  EXPECT_EQ(messages_over(&fact::Unsupported::thing).size(),
            static_cast<int>(fact::Unsupported::Thing::last) + 1);
}

TEST(Facts, ARefusedCallKeepsTheSignAndTheSizeOfItsNumbers) {
  const auto message = [](fact::Reason reason) {
    return finding_for({.what = fact::RefusedCall{reason, {}, {UINT64_MAX}, "call", false, "error"}}).message;
  };
  EXPECT_EQ(message(fact::Reason::unknown_device), "call failed with \"error\": there is no device -1.");
  EXPECT_EQ(message(fact::Reason::absurd_size),
            "call failed with \"error\": it asks for 18446744073709551615 bytes.");
}

TEST(Facts, AnOverrunNamesItsThreadElementAndAllocation) {
  const fact::Element element{{fact::Buffer::Kind::allocated, 4000, "", 2}, 4000, 4};
  Fact overrun{FindingKind::out_of_bounds,
               {"a.cu", 5},
               fact::BadAccess{{{1, 3}, {7}}, fact::Access::write, 4, element},
               "scale"};
  overrun.allocated_at = {"main.cu", 12};
  EXPECT_EQ(finding_for(overrun).message,
            "In scale, thread (1, 3) of block 7 wrote element 1000 of the kernel's argument 2 (allocated at "
            "main.cu:12), which has 4000 bytes.");
  std::get<fact::BadAccess>(overrun.what).element.buffer.declared = {
      .name = "out", .element_size = 4, .dimensions = {0}};
  EXPECT_EQ(finding_for(overrun).message,
            "In scale, thread (1, 3) of block 7 wrote out[1000], but 'out' has 1000 elements.");
}

TEST(Facts, AForgedOneIsStillShortAndPrintable) {
  const fact::Element of_no_size{{fact::Buffer::Kind::shared, 8, "{}"}};
  const std::string name = "\x1b[2J" + std::string(4000, 'k');
  const Finding finding =
      finding_for({FindingKind::race, {name, 1}, fact::Race{.element = of_no_size}, name});
  for (const std::string& text : {finding.message, finding.where.file}) {
    EXPECT_LT(text.size(), 1100);
    EXPECT_EQ(text.find('\x1b'), std::string::npos);
  }
}

TEST(Facts, CannotWaiveAFinding) { EXPECT_FALSE(finding_for({.is_doubtful = true}).advisory); }

}  // namespace
}  // namespace cugrade::feedback
