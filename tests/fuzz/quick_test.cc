// The fuzz targets on their seeds, and on seeded changes to those. tools/fuzz is the long form.
#include <exception>
#include <string>

#include <gtest/gtest.h>

#include "support/random.h"
#include "targets.h"

namespace spillway::fuzz {
namespace {

constexpr int kMutantsPerTarget = 1000;

// Replaces a few stretches with random bytes, or with stretches of a seed.
std::string Mutant(const Strings& seeds, test::Random& random) {
  std::string input = seeds[random.Below(seeds.size())];
  for (std::size_t changes = 1 + random.Below(3); changes != 0; --changes) {
    const std::string donor = random.Below(4) == 0   ? random.Bytes(2)
                              : random.Below(2) == 0 ? input
                                                     : seeds[random.Below(seeds.size())];
    const std::size_t from = random.Below(donor.size());
    const std::string added = donor.substr(from, random.Below(random.Below(4) == 0 ? 40 : 3));
    const std::size_t at = 1 + random.Below(input.size());
    input.replace(at, random.Below(3), added);
  }
  return input;
}

class Fuzz : public ::testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, Fuzz, ::testing::Range<std::size_t>(0, Targets().size()),
                         [](const auto& test) { return Targets()[test.param].name; });

TEST_P(Fuzz, ChecksHoldForSeedsAndMutants) {
  const Target& target = Targets()[GetParam()];
  test::Random random;
  const Strings seeds = target.Seeds();
  Strings inputs = seeds;
  for (int count = 0; count < kMutantsPerTarget; ++count) inputs.push_back(Mutant(seeds, random));
  for (const std::string& input : inputs) {
    ASSERT_NO_THROW(target.Run(input)) << ::testing::PrintToString(input);
  }
}

}  // namespace
}  // namespace spillway::fuzz
