#include "jobs.h"

namespace spillway::jobs {

std::span<const BundledJob> Examples() { return {}; }

}  // namespace spillway::jobs
