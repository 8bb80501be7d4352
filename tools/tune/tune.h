#pragma once

#include <span>
#include <string_view>

namespace spillway::tune {

// `spillway tune`. The bundled jobs are those commands of the running program that it may start.
int TuneMain(int argc, char** argv, std::span<const std::string_view> bundled_jobs);

}  // namespace spillway::tune
