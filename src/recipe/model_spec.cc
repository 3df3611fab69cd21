#include <fmt/core.h>

#include <algorithm>

#include "readers.h"

namespace tracemill {
namespace {

constexpr std::string_view llama3_template =
    "<|start_header_id|>user<|end_header_id|>\n\n{{ question }}<|eot_id|>"
    "<|start_header_id|>assistant<|end_header_id|>\n\n{{ response }}<|eot_id|>";
constexpr std::string_view chatml_template =
    "<|im_start|>user\n{{ question }}<|im_end|>\n<|im_start|>assistant\n{{ response }}<|im_end|>\n";

std::vector<std::string> read_endpoints(Section& section) {
  std::vector<std::string> endpoints = section.texts("endpoints");
  if (endpoints.empty()) section.complain("endpoints", "is missing");
  for (std::string& url : endpoints) {
    while (url.ends_with('/')) url.pop_back();
    // The URL is not repeated, in case it holds a secret.
    if (url.find_first_of("@?#") != std::string::npos) {
      section.complain("endpoints", "must hold no password or query; put a key in `api_key_env`");
    } else if (!(url.starts_with("http://") || url.starts_with("https://")) ||
               url.find_first_of(" \t\r\n") != std::string::npos) {
      section.complain("endpoints", fmt::format("has `{}`, which is not a URL such as {}", url,
                                                "http://gpu7:8000/v1"));
    }
  }
  return endpoints;
}

std::string read_key_variable(Section& section) {
  if (section.has("api_key")) {
    section.complain("api_key", "would be saved with the run; name a variable in `api_key_env`");
  }
  std::string name = section.text("api_key_env");
  const auto holds = [&](auto is_kind) { return std::ranges::any_of(name, is_kind); };
  // Keys such as Hugging Face's hf_... would pass for names, and be saved with the recipe.
  constexpr std::size_t shortest_key = 28;
  if (holds([](unsigned char c) { return !std::isalnum(c) && c != '_'; }) ||
      (name.size() >= shortest_key && holds([](unsigned char c) { return std::islower(c); }))) {
    section.complain("api_key_env", "must be the name of an environment variable, not the key");
  }
  return name;
}

Template read_chat_template(Section& section, Api api) {
  std::string text = section.text("chat_template");
  if (text == "llama3") text = llama3_template;
  if (text == "chatml") text = chatml_template;
  Template chat_template(std::move(text));
  const std::vector<std::string_view> expected{"question", "response"};
  if (api == Api::sglang_classify && chat_template.placeholders() != expected) {
    section.complain("chat_template",
                     "must be llama3, chatml, or text with {{ question }} and {{ response }}, "
                     "since SGLang's /classify applies no template of its own");
  }
  return chat_template;
}

}  // namespace

ModelSpec read_model(Section& section, std::string name) {
  ModelSpec spec{.name = std::move(name)};
  spec.model = section.required_text("model");
  spec.revision = section.text("revision");
  spec.endpoints = read_endpoints(section);
  spec.api = section.choice("api", spec.api);
  spec.structured = section.choice("structured", spec.structured);
  spec.extra_body = section.json("extra_body");
  spec.chat_template = read_chat_template(section, spec.api);
  spec.attribute = section.text("attribute");
  spec.api_key_env = read_key_variable(section);
  spec.ca_file = section.path("ca_file");
  spec.wait_s = section.number("wait_s", spec.wait_s, {0, 1e7});
  spec.timeout_s = section.number("timeout_s", spec.timeout_s, {0.1, 1e7});
  spec.retries = section.count("retries", spec.retries, {0, 1000});
  if (section.has("max_concurrency")) spec.max_concurrency = section.count("max_concurrency", 1);
  spec.requests_per_minute = section.optional_number("requests_per_minute", {}, {.lowest = 0.01});
  spec.tokens_per_minute = section.optional_number("tokens_per_minute", {}, {.lowest = 1});
  return spec;
}

}  // namespace tracemill
