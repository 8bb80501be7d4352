// Sinks for output that a person reads.
#pragma once

#include <vector>

#include <spillway/sink.h>

#include "row_writer.h"

namespace spillway::jobs {

// Lines up the cells of RowStyle::kTable. The first thousand rows decide the widths.
SinkPtr TableSink(SinkPtr sink, std::vector<OutputColumn> columns);

// Escapes the control characters other than tab and LF.
SinkPtr PrintableSink(SinkPtr sink);

}  // namespace spillway::jobs
