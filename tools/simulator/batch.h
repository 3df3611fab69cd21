#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <list>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/scenario.h"

namespace tracemill::sim {

// Remembers prompts in whole blocks of 16 tokens, and forgets the least recently used.
class PrefixCache {
 public:
  explicit PrefixCache(std::size_t tokens) : capacity_(tokens / block_tokens) {}

  // Stores the prompt, and returns how many of its first tokens were there already.
  std::size_t use(std::string_view prompt, std::size_t tokens);

 private:
  static constexpr std::size_t block_tokens = 16;

  std::size_t capacity_;
  std::list<std::uint64_t> by_age_;  // Newest first.
  std::unordered_map<std::uint64_t, std::list<std::uint64_t>::iterator> blocks_;
};

struct Job {
  std::string_view prompt;
  std::size_t prompt_tokens = 0;
  std::size_t output_tokens = 0;
  double arrival = 0;
  std::size_t cached_tokens = 0;  // This and `produced` are set by the batch.
  std::size_t produced = 0;
};

// Shared by the replicas of a pool.
struct Meter {
  std::size_t prompt_tokens = 0, cached_tokens = 0, output_tokens = 0;
  std::size_t running = 0, waiting = 0, peak_running = 0, peak_waiting = 0;
};

// One replica's continuous batching. Jobs join between decode steps, first come first served, and
// a prefill holds up the whole batch. It keeps its own clock, in seconds, so a late call to
// advance() loses no work.
class Batch {
 public:
  // `speed` divides all of the pool's costs.
  Batch(const PoolSpec& pool, double speed, Meter& meter)
      : pool_(pool), seconds_per_ms_(1e-3 / speed), meter_(meter), cache_(pool.cache_tokens) {}

  // The job must live until advance() returns it or it is cancelled.
  void submit(Job& job);
  void cancel(Job& job);

  // Does the work that is due by `now`, and returns the jobs that finished.
  std::vector<Job*> advance(double now);

  // When a job next joins or finishes, or `steps` decode steps are done. Nothing when idle.
  std::optional<double> next_change(double steps = std::numeric_limits<double>::max()) const;

  const std::vector<Job*>& running() const { return running_; }
  std::size_t waiting() const { return waiting_.size(); }

 private:
  void admit();
  double step_seconds() const;
  double steps_to_change() const;

  const PoolSpec& pool_;
  double seconds_per_ms_;
  Meter& meter_;
  PrefixCache cache_;
  double clock_ = 0;  // When the next decode step starts.
  std::vector<Job*> running_;
  std::deque<Job*> waiting_;
};

}  // namespace tracemill::sim
