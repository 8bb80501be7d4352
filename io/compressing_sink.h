#pragma once

#include <spillway/sink.h>

#include "codecs/compression.h"

namespace spillway::detail {

// Writes to `sink`, a single output, as a series of members. `compression` must have an encoder.
SinkPtr Compressed(SinkPtr sink, const Compression& compression);

}  // namespace spillway::detail
