#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "simulator/scenario.h"

namespace tracemill::sim {

enum class Route : std::uint8_t { chat, classify, sglang, sglang_list, pooling, rerank };

// A call to a model, in any of the dialects.
struct Request {
  Route route = Route::chat;
  std::string prompt;    // The messages' contents, joined by line breaks.
  bool chinese = false;  // Whether the last user message has a Han character.
  json::value seed;
  json::value schema;
  std::size_t prompt_tokens = 0;
  std::size_t max_tokens = 0;
  bool stream = false;
  bool stream_usage = false;
  bool logprobs = false;
  bool squash = false;
  std::uint64_t key = 0;  // Equal for requests that deserve the same reply.
};

// Becomes an error response.
struct Refusal : std::runtime_error {
  Refusal(unsigned code, const std::string& message) : std::runtime_error(message), status(code) {}
  unsigned status;
};

// Throws a Refusal where vLLM would refuse, and Boost.JSON's errors for a malformed body.
Request parse_request(const PoolSpec& pool, std::string_view path, std::string_view body);

// Null where `object` is not one or lacks the key.
const json::value& field(const json::value& object, std::string_view key);

}  // namespace tracemill::sim
