#pragma once

#include <span>

#include "sort_entry.h"

namespace spillway::detail {

// Both sorts are stable, and need a `scratch` at least as long as `entries`.

void SortByPartition(std::span<SortEntry> entries, std::span<SortEntry> scratch);

// Sorts by the bytes of the keys in `records`, most significant digit first. Overwrites prefixes.
void RadixSort(std::span<SortEntry> entries, std::span<SortEntry> scratch, const char* records);

}  // namespace spillway::detail
