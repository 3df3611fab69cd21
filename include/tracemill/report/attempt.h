#pragma once

#include <map>
#include <optional>
#include <string>

#include "tracemill/models/traffic.h"

namespace tracemill {

// What the latest attempt at a run measured, which the store does not hold.
struct Attempt {
  double seconds = 0;
  std::uint64_t new_queries = 0;     // Finished by it, not taken whole from an earlier one.
  std::uint64_t corpus_queries = 0;  // Usable rows of the whole corpus, whatever was selected.
  bool corpus_is_estimate = false;
  std::map<std::string, Traffic> models;
};

// Whether requests waited for a seat at the model for a good part of the attempt.
bool was_full(const Traffic& traffic, const Attempt& attempt);

// Of the models that were full, the one that was so for longest.
std::optional<std::string> bottleneck_of(const Attempt& attempt);

}  // namespace tracemill
