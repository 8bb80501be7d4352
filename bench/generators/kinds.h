// A maker for each kind that generators.h lists.
#pragma once

#include <cstdint>

#include "generators.h"

namespace spillway::bench {

GeneratorPtr MakeZipfWords(uint64_t seed);
GeneratorPtr MakeRandomLines(uint64_t seed);
GeneratorPtr MakeAccessLog(uint64_t seed);
GeneratorPtr MakeNginxLog(uint64_t seed);
GeneratorPtr MakeJsonLog(uint64_t seed);
GeneratorPtr MakeJsonEvents(uint64_t seed);
GeneratorPtr MakeLogfmtLog(uint64_t seed);
GeneratorPtr MakeServiceLog(uint64_t seed);
GeneratorPtr MakeSyslog(uint64_t seed);
GeneratorPtr MakeTraffic(uint64_t seed);
GeneratorPtr MakeOrders(uint64_t seed);
GeneratorPtr MakeCustomers(uint64_t seed);
GeneratorPtr MakeProducts(uint64_t seed);
GeneratorPtr MakeReviews(uint64_t seed);
GeneratorPtr MakeEscapedReviews(uint64_t seed);
GeneratorPtr MakePayments(uint64_t seed);
GeneratorPtr MakeSurvey(uint64_t seed);
// Null if there is no such shape.
GeneratorPtr MakeKeyLines(std::string_view shape, uint64_t seed);
GeneratorPtr MakePairs(uint64_t key_count, uint64_t seed);

}  // namespace spillway::bench
