#include "simulator/batch.h"

#include <algorithm>
#include <cmath>

#include "simulator/tokens.h"
#include "tracemill/core/digest.h"

namespace tracemill::sim {

std::size_t PrefixCache::use(std::string_view prompt, std::size_t tokens) {
  std::size_t hits = 0;
  Digest prefix;
  // Later blocks go behind earlier ones, so that a prompt is forgotten from its end.
  auto place = by_age_.begin();
  for (std::size_t block = 0; block < tokens / block_tokens; ++block) {
    prefix = combine(prefix, digest_of(take_tokens(prompt, block_tokens)));
    const auto [entry, is_new] = blocks_.try_emplace(prefix.low);
    if (is_new) {
      entry->second = by_age_.insert(place, prefix.low);
    } else {
      by_age_.splice(place, by_age_, entry->second);
      ++hits;
    }
    place = std::next(entry->second);
  }
  for (; by_age_.size() > capacity_; by_age_.pop_back()) blocks_.erase(by_age_.back());
  return hits * block_tokens;
}

void Batch::submit(Job& job) {
  waiting_.push_back(&job);
  ++meter_.waiting;
}

void Batch::cancel(Job& job) {
  meter_.running -= std::erase(running_, &job);
  meter_.waiting -= std::erase(waiting_, &job);
}

std::vector<Job*> Batch::advance(double now) {
  std::vector<Job*> finished;
  while (clock_ <= now) {
    meter_.running -= std::erase_if(running_, [&](Job* job) {
      if (job->produced < job->output_tokens) return false;
      finished.push_back(job);
      return true;
    });
    admit();
    if (running_.empty() || clock_ > now) break;
    const double steps = steps_to_change();
    const double due = std::min(steps, std::floor((now - clock_) / step_seconds()));
    clock_ += due * step_seconds();
    for (Job* job : running_) job->produced += static_cast<std::size_t>(due);
    meter_.output_tokens += static_cast<std::size_t>(due) * running_.size();
    if (due < steps) break;
  }
  meter_.peak_waiting = std::max(meter_.peak_waiting, meter_.waiting);
  return finished;
}

std::optional<double> Batch::next_change(double steps) const {
  if (running_.empty() && waiting_.empty()) return std::nullopt;
  return clock_ + (std::min(steps, steps_to_change()) * step_seconds());
}

void Batch::admit() {
  if (running_.empty() && !waiting_.empty()) clock_ = std::max(clock_, waiting_.front()->arrival);
  while (!waiting_.empty() && running_.size() < pool_.slots &&
         waiting_.front()->arrival <= clock_) {
    Job& job = *running_.emplace_back(waiting_.front());
    waiting_.pop_front();
    job.cached_tokens = cache_.use(job.prompt, job.prompt_tokens);
    clock_ += static_cast<double>(job.prompt_tokens - job.cached_tokens) * pool_.prefill_ms *
              seconds_per_ms_;
    meter_.prompt_tokens += job.prompt_tokens;
    meter_.cached_tokens += job.cached_tokens;
    --meter_.waiting;
    meter_.peak_running = std::max(meter_.peak_running, ++meter_.running);
  }
}

double Batch::step_seconds() const {
  return (pool_.step_ms + (pool_.sequence_ms * static_cast<double>(running_.size()))) *
         seconds_per_ms_;
}

double Batch::steps_to_change() const {
  double steps = std::numeric_limits<double>::max();
  if (!waiting_.empty() && running_.size() < pool_.slots) {
    steps = std::max(0.0, std::ceil((waiting_.front()->arrival - clock_) / step_seconds()));
  }
  for (const Job* job : running_) {
    steps = std::min(steps, static_cast<double>(job->output_tokens - job->produced));
  }
  return steps;
}

}  // namespace tracemill::sim
