// Hadoop's "aggregate" reducer, for mappers that write lines like LongValueSum:id, a tab and a
// value.
#pragma once

#include <spillway/spillway.h>

#include "formats.h"
#include "shuffle.h"
#include "stage.h"

namespace spillway::jobs::streaming {

Stats RunAggregate(const Stage& mapper, const Shuffle& shuffle, const FileInput<InputFormat>& input,
                   const FormattedOutput<OutputFormat>& output, const Options& options);

}  // namespace spillway::jobs::streaming
