// Everything that a user of the library needs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/error.h>
#include <spillway/inputs.h>
#include <spillway/job.h>
#include <spillway/key_fields.h>
#include <spillway/keyed_hash.h>
#include <spillway/main.h>
#include <spillway/outputs.h>
#include <spillway/run.h>
#include <spillway/scan.h>
#include <spillway/scratch_file.h>
#include <spillway/side_data.h>
#include <spillway/types.h>
