#include "tracemill/models/traffic.h"

#include <algorithm>

namespace tracemill {

Traffic& Traffic::operator+=(const Traffic& other) {
  answered += other.answered;
  reused += other.reused;
  faults += other.faults;
  prompt_tokens += other.prompt_tokens;
  cached_tokens += other.cached_tokens;
  output_tokens += other.output_tokens;
  streaming_tokens += other.streaming_tokens;
  request_seconds += other.request_seconds;
  busy_seconds += other.busy_seconds;
  for (const ReplicaState& theirs : other.replicas) {
    const auto ours = std::ranges::find(replicas, theirs.url, &ReplicaState::url);
    if (ours == replicas.end()) {
      replicas.push_back(theirs);
      continue;
    }
    ours->down = ours->down || theirs.down;
    ours->in_flight += theirs.in_flight;
    ours->limit += theirs.limit;
    ours->answered += theirs.answered;
    if (!theirs.last_fault.empty()) ours->last_fault = theirs.last_fault;
  }
  return *this;
}

}  // namespace tracemill
