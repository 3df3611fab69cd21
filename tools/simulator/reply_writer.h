#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simulator/author.h"

namespace tracemill::sim {

// Puts a reply in its pool's dialect, as one body or as an event stream. It keeps references to
// its arguments.
class ReplyWriter {
 public:
  ReplyWriter(const PoolSpec& pool, const Request& request, const Reply& reply);

  std::size_t output_tokens() const { return output_tokens_; }

  std::string body(std::size_t cached_tokens) const;

  // The events that the first `produced` tokens complete, less those already returned.
  std::string events(std::size_t produced);
  std::string last_events(std::size_t cached_tokens) const;

 private:
  // No event spans two parts. A think tag is a part of no tokens, which is sent whole.
  struct Part {
    std::string_view field;
    std::string_view text;
    std::size_t tokens = 0;
  };

  std::string event(std::string_view delta, std::string_view finish = "null") const;
  json::object usage(std::size_t cached_tokens) const;
  json::value logprobs() const;
  json::object choice() const;

  const PoolSpec& pool_;
  const Request& request_;
  const Reply& reply_;
  std::string event_head_;
  std::vector<Part> parts_;  // events() uses them up.
  std::size_t output_tokens_ = 0;
  std::size_t sent_tokens_ = 0;
  bool begun_ = false;
};

std::string error_body(unsigned status, std::string_view message);

}  // namespace tracemill::sim
