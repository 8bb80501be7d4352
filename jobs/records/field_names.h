#pragma once

#include <string>
#include <vector>

#include <spillway/files.h>
#include <spillway/options.h>

namespace spillway::jobs {

// For a format whose records name their own fields: all the names, in the order in which they
// first appear. It runs a job over the files. Throws Error(kUsage) if there are very many.
std::vector<std::string> ListFieldNames(const Files& files, std::string format,
                                        std::string record_start, Options options);

}  // namespace spillway::jobs
