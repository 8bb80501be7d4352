// The parts of a request such as "GET /a?b=c HTTP/1.1". One that is not there is empty.
#pragma once

#include <span>
#include <string_view>

namespace spillway::records {

using RequestPart = std::string_view (*)(std::string_view whole);

struct NamedPart {
  std::string_view name;
  RequestPart take;
};

// Of the field "request" or "url"; any other has none.
std::span<const NamedPart> PartsOf(std::string_view field);

}  // namespace spillway::records
