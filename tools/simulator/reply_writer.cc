#include "simulator/reply_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "simulator/tokens.h"

namespace tracemill::sim {
namespace {

std::string quote(std::string_view text) { return json::serialize(json::string_view(text)); }

// Braces around a lone JSON value mean different things in different Boost versions.
json::array list_of(json::object item) {
  json::array list;
  list.emplace_back(std::move(item));
  return list;
}

}  // namespace

ReplyWriter::ReplyWriter(const PoolSpec& pool, const Request& request, const Reply& reply)
    : pool_(pool),
      request_(request),
      reply_(reply),
      event_head_(R"(data: {"id":"chatcmpl-sim","object":"chat.completion.chunk","created":0,)"
                  R"("model":)" +
                  quote(pool.model)) {
  const auto add = [&](std::string_view field, std::string_view text) {
    if (text.empty()) return;
    parts_.push_back({field, text, count_tokens(text)});
    output_tokens_ += parts_.back().tokens;
  };
  if (pool.reasoning.starts_with("reasoning")) {
    add(pool.reasoning, reply.reasoning);
  } else if (!reply.reasoning.empty()) {
    if (pool.reasoning == "tags") parts_.push_back({"content", "<think>\n"});
    add("content", reply.reasoning);
    if (reply.finish != "length" || !reply.content.empty()) {
      parts_.push_back({"content", "\n</th"});
      parts_.push_back({"content", "ink>\n\n"});
    }
  }
  add("content", reply.content);
}

std::string ReplyWriter::body(std::size_t cached_tokens) const {
  const json::array scores(1, reply_.value);
  json::object body{{"model", pool_.model}, {"usage", usage(cached_tokens)}};
  switch (request_.route) {
    case Route::chat:
      body["id"] = "chatcmpl-sim";
      body["object"] = "chat.completion";
      body["created"] = 0;
      body["choices"] = list_of(choice());
      break;
    case Route::classify:
      body["data"] =
          list_of({{"index", 0}, {"label", "LABEL_0"}, {"probs", scores}, {"num_classes", 1}});
      break;
    case Route::pooling:
      body["data"] = list_of({{"index", 0}, {"object", "pooling"}, {"data", scores}});
      break;
    case Route::rerank:
      body["results"] = list_of({{"index", 0}, {"relevance_score", reply_.value}});
      break;
    case Route::sglang:
    case Route::sglang_list:
      body = {{"embedding", scores}, {"meta_info", usage(cached_tokens)}};
      if (request_.route == Route::sglang_list) return json::serialize(list_of(body));
  }
  return json::serialize(body);
}

std::string ReplyWriter::events(std::size_t produced) {
  std::string text;
  if (produced == 0) return text;
  if (!std::exchange(begun_, true)) text = event(R"("role":"assistant","content":"")");
  while (!parts_.empty()) {
    Part& part = parts_.front();
    const std::size_t tokens = std::min(part.tokens, pool_.tokens_per_event);
    if (sent_tokens_ + tokens > produced) break;
    const std::string_view piece = tokens > 0 ? take_tokens(part.text, tokens) : part.text;
    text += event(fmt::format(R"("{}":{})", part.field, quote(piece)));
    sent_tokens_ += tokens;
    part.tokens -= tokens;
    if (part.tokens == 0) parts_.erase(parts_.begin());
  }
  return text;
}

std::string ReplyWriter::last_events(std::size_t cached_tokens) const {
  std::string text = event(R"("content":"")", quote(reply_.finish));
  if (request_.stream_usage) {
    text += fmt::format("{},\"choices\":[],\"usage\":{}}}\n\n", event_head_,
                        json::serialize(usage(cached_tokens)));
  }
  return text + "data: [DONE]\n\n";
}

std::string ReplyWriter::event(std::string_view delta, std::string_view finish) const {
  const bool scored = request_.logprobs && finish != "null";
  return fmt::format(R"({},"choices":[{{"index":0,"delta":{{{}}},"logprobs":{},)"
                     "\"finish_reason\":{}}}]}}\n\n",
                     event_head_, delta, scored ? json::serialize(logprobs()) : "null", finish);
}

json::object ReplyWriter::usage(std::size_t cached_tokens) const {
  json::object usage{{"prompt_tokens", request_.prompt_tokens},
                     {"completion_tokens", output_tokens_},
                     {"total_tokens", request_.prompt_tokens + output_tokens_},
                     {"prompt_tokens_details", nullptr}};  // As vLLM has it when none is cached.
  if (cached_tokens > 0) {
    usage["prompt_tokens_details"].emplace_object()["cached_tokens"] = cached_tokens;
  }
  return usage;
}

json::value ReplyWriter::logprobs() const {
  if (!request_.logprobs || reply_.subject != Subject::reward) return nullptr;
  const double log_odds = reply_.value.get_double();
  json::object likelier{{"token", "yes"}, {"logprob", -std::log1p(std::exp(-log_odds))}};
  json::object other{{"token", "no"}, {"logprob", -std::log1p(std::exp(log_odds))}};
  if (log_odds <= 0) likelier.swap(other);
  json::array top{likelier, other};
  likelier["top_logprobs"] = std::move(top);
  json::object logprobs;
  logprobs["content"] = list_of(likelier);
  return logprobs;
}

json::object ReplyWriter::choice() const {
  json::object message{{"role", "assistant"}, {"content", nullptr}};
  if (reply_.reasoning.empty()) message["content"] = "";
  for (const Part& part : parts_) {
    json::value& text = message[part.field];
    (text.is_null() ? text.emplace_string() : text.get_string()).append(part.text);
  }
  return {{"index", 0},
          {"message", message},
          {"logprobs", logprobs()},
          {"finish_reason", reply_.finish}};
}

std::string error_body(unsigned status, std::string_view message) {
  const char* type = "InternalServerError";
  if (status < 500) type = status == 404 ? "NotFoundError" : "BadRequestError";
  return fmt::format(R"({{"error":{{"message":{},"type":"{}","param":null,"code":{}}}}})",
                     quote(message), type, status);
}

}  // namespace tracemill::sim
