#include "tracemill/report/attempt.h"

namespace tracemill {

bool was_full(const Traffic& traffic, const Attempt& attempt) {
  return traffic.busy_seconds > attempt.seconds / 4;
}

std::optional<std::string> bottleneck_of(const Attempt& attempt) {
  std::optional<std::string> busiest;
  double longest = 0;
  for (const auto& [name, traffic] : attempt.models) {
    if (!was_full(traffic, attempt) || traffic.busy_seconds <= longest) continue;
    longest = traffic.busy_seconds;
    busiest = name;
  }
  return busiest;
}

}  // namespace tracemill
