#include "simulator/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "simulator/tokens.h"
#include "tracemill/core/digest.h"

namespace tracemill::sim {
namespace {

// These bytes begin U+4000 to U+9FFF in UTF-8.
bool has_han(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0xe4 && byte <= 0xe9; });
}

Route route_of(const PoolSpec& pool, std::string_view path, const json::value& body) {
  if (path == "/v1/chat/completions") return Route::chat;
  if (pool.kind == Kind::reward) {
    const json::value& text = field(body, "text");
    if (path == "/classify" && text.is_null()) return Route::classify;
    if (path == "/classify") return text.is_array() ? Route::sglang_list : Route::sglang;
    if (path == "/pooling") return Route::pooling;
    if (path == "/v1/rerank") return Route::rerank;
  }
  throw Refusal(404, "Not Found");
}

std::string only_text(const json::value& texts) {
  if (texts.is_string()) return std::string(texts.get_string());
  if (!texts.is_array() || texts.get_array().size() != 1) {
    throw Refusal(400, "Expected exactly one text.");
  }
  return std::string(texts.at(0).as_string());
}

// Returns the messages' roles.
std::string read_prompt(const json::value& body, Request& request) {
  std::string roles;
  if (request.route == Route::rerank) {
    request.prompt = only_text(field(body, "query")) + "\n" + only_text(field(body, "documents"));
  } else if (request.route == Route::sglang || request.route == Route::sglang_list) {
    request.prompt = only_text(field(body, "text"));
  } else if (request.route != Route::chat && !field(body, "input").is_null()) {
    request.prompt = only_text(field(body, "input"));
  } else {
    if (!field(body, "messages").is_array()) throw Refusal(400, "`messages` must be a list.");
    for (const json::value& message : body.at("messages").get_array()) {
      const std::string_view role = message.at("role").as_string();
      const std::string_view content = message.at("content").as_string();
      if (!roles.empty()) request.prompt += '\n';
      request.prompt += content;
      roles += role;
      if (role == "user") request.chinese = has_han(content);
    }
  }
  request.prompt_tokens = count_tokens(request.prompt);
  return roles;
}

std::size_t fit_output(const PoolSpec& pool, std::size_t prompt_tokens, const json::value& limit) {
  const std::size_t room = pool.context - std::min(pool.context, prompt_tokens);
  const std::size_t asked = limit.is_null() ? room : limit.to_number<std::uint32_t>();
  if (room == 0 || asked > room) {
    throw Refusal(400, fmt::format("This model's maximum context length is {} tokens. However, you "
                                   "requested {} output tokens and your prompt contains {} input "
                                   "tokens, for a total of {} tokens.",
                                   pool.context, asked, prompt_tokens, asked + prompt_tokens));
  }
  if (asked == 0) throw Refusal(400, "max_tokens must be at least 1, got 0.");
  return asked;
}

}  // namespace

const json::value& field(const json::value& object, std::string_view key) {
  static const json::value absent;
  const json::value* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : absent;
}

Request parse_request(const PoolSpec& pool, std::string_view path, std::string_view body) {
  const json::value root = json::parse(body);
  Request request{.route = route_of(pool, path, root)};
  const json::value& model = field(root, "model");
  if (!model.is_null() && only_text(model) != pool.model) {
    throw Refusal(404, fmt::format("The model `{}` does not exist.", only_text(model)));
  }
  const std::string roles = read_prompt(root, request);
  const json::value& limit = field(root, "max_completion_tokens");
  request.max_tokens =
      fit_output(pool, request.prompt_tokens, limit.is_null() ? field(root, "max_tokens") : limit);
  request.seed = field(root, "seed");
  request.schema = field(field(field(root, "response_format"), "json_schema"), "schema");
  request.stream = request.route == Route::chat && field(root, "stream") == true;
  if (!request.stream && !field(root, "stream_options").is_null()) {
    throw Refusal(400, "Stream options can only be defined when `stream=True`.");
  }
  request.stream_usage = field(field(root, "stream_options"), "include_usage") == true;
  request.logprobs = pool.kind == Kind::chat && field(root, "logprobs") == true;
  request.squash = (request.route == Route::classify || request.route == Route::pooling) &&
                   (pool.squash || field(root, "use_activation") != false);
  const json::array settings{request.seed, field(root, "temperature"), request.schema,
                             request.max_tokens, request.logprobs};
  request.key = digest_of({pool.model, path, roles, request.prompt, json::serialize(settings)}).low;
  return request;
}

}  // namespace tracemill::sim
