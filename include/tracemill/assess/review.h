#pragma once

#include <filesystem>

#include "tracemill/store/store.h"

namespace tracemill {

// Writes a CSV file with a seeded sample of the finished traces, kept or not, and no score.
// Returns how many it holds.
std::size_t write_review_sheet(const Store& store, const std::filesystem::path& path,
                               std::uint64_t size, std::uint64_t seed);

}  // namespace tracemill
