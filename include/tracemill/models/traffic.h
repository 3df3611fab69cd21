#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tracemill {

struct ReplicaState {
  std::string url;
  bool down = false;
  std::uint32_t in_flight = 0;
  std::uint32_t limit = 0;
  std::uint64_t answered = 0;
  std::string last_fault;
};

// What one model has been asked since this attempt at the run began.
struct Traffic {
  std::uint64_t answered = 0;
  std::uint64_t reused = 0;  // Replies that came from the store.
  std::uint64_t faults = 0;
  std::uint64_t prompt_tokens = 0;
  std::uint64_t cached_tokens = 0;
  std::uint64_t output_tokens = 0;
  std::uint64_t streaming_tokens = 0;  // Roughly, in replies that are still being written.
  double request_seconds = 0;          // The sum of the answered requests' times at the servers.
  double busy_seconds = 0;             // While requests waited for a seat; the mean over ranks.
  std::vector<ReplicaState> replicas;

  // Adds another rank's. A replica counts as down if any rank finds it so, and the caller
  // divides `busy_seconds`.
  Traffic& operator+=(const Traffic& other);
};

}  // namespace tracemill
