// Stages that fill a column from another. Each rejects the records whose value it cannot read.
#pragma once

#include <string>

#include "recipe.h"
#include "time_buckets.h"
#include "time_parser.h"

namespace spillway::records {

Stage ReadNumbers(std::string name, TextField from, NumberField to);
Stage ReadTimes(std::string name, TextField from, TimeField to, TimeParser parser);
Stage RequireTimes(std::string name, TimeField times);
Stage BucketTimes(TimeField from, TimeField to, TimeBuckets buckets);
Stage WriteTimes(TimeField from, TextField to, TimeZone zone);
Stage CopyLines(TextField to);
Stage CopyFileName(TextField to);
Stage LookUp(TextField keys, TextField to, std::shared_ptr<const Lookup> lookup, std::size_t field);

}  // namespace spillway::records
