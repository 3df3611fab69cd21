#include "tracemill/cluster/progress.h"

#include <fmt/format.h>

#include <cmath>

namespace tracemill {
namespace {

constexpr double window_s = 600;

}  // namespace

void Speedometer::update(Status& status) {
  Progress& progress = status.progress;
  Reading now{status.seconds, static_cast<double>(progress.done - progress.resumed)};
  for (const auto& [name, traffic] : status.models) {
    now.tokens += static_cast<double>(traffic.output_tokens + traffic.streaming_tokens);
  }
  // The wait for servers to load is no part of the pace.
  if (now.queries == 0 && now.tokens == 0) readings_.clear();
  while (readings_.size() > 1 && now.seconds - readings_.front().seconds > window_s) {
    readings_.pop_front();
  }
  readings_.push_back(now);
  const Reading& then = readings_.front();
  const double seconds = now.seconds - then.seconds;
  if (seconds <= 0) return;
  progress.queries_per_minute = 60 * (now.queries - then.queries) / seconds;
  progress.tokens_per_second = std::max(0.0, now.tokens - then.tokens) / seconds;
  progress.seconds_left.reset();
  if (progress.queries_per_minute > 0 && !progress.is_reading) {
    auto left = static_cast<double>(progress.queries - progress.done);
    if (progress.is_evolving) {
      if (progress.families == 0) return;
      const auto unevolved = progress.queries - progress.evolved - progress.families;
      left += static_cast<double>(unevolved * progress.evolved) /
              static_cast<double>(progress.families);
    }
    progress.seconds_left = 60 * left / progress.queries_per_minute;
  }
}

std::string duration_text(double seconds) {
  const long long whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d {}h", whole / 86400, whole / 3600 % 24);
}

std::string progress_line(const Status& status) {
  const Progress& progress = status.progress;
  std::string line =
      fmt::format("{}/{}{} queries, {} kept, {:.1f} queries/min, {:.0f} tokens/s", progress.done,
                  progress.queries, progress.is_reading || progress.is_evolving ? "+" : "",
                  progress.kept, progress.queries_per_minute, progress.tokens_per_second);
  if (progress.evolved > 0) line += fmt::format(", {} evolved", progress.evolved);
  if (progress.seconds_left && progress.done < progress.queries) {
    line += fmt::format(", {} left", duration_text(*progress.seconds_left));
  }
  return status.simulated ? line + " (simulated)" : line;
}

std::string traffic_text(const Status& status) {
  std::size_t width = std::string_view("model").size();
  for (const auto& [name, traffic] : status.models) width = std::max(width, name.size());
  constexpr std::string_view row = "{:<{}}  {:>11}  {:>9}  {:>7}  {:>13}  {:>7}  {:>13}\n";
  std::string text = fmt::format(row, "model", width, "new replies", "reused", "faults",
                                 "prompt tokens", "cached", "output tokens");
  for (const auto& [name, traffic] : status.models) {
    const std::uint64_t cached =
        100 * traffic.cached_tokens / std::max<std::uint64_t>(traffic.prompt_tokens, 1);
    text += fmt::format(row, name, width, traffic.answered, traffic.reused, traffic.faults,
                        traffic.prompt_tokens, fmt::format("{}%", cached), traffic.output_tokens);
  }
  if (status.progress.resumed > 0) {
    text +=
        fmt::format("{} queries were reused whole from an earlier run.\n", status.progress.resumed);
  }
  return text;
}

}  // namespace tracemill
