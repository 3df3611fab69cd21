#include "tracemill/text/thinking.h"

#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

constexpr std::string_view open_tag = "<think>";
constexpr std::string_view close_tag = "</think>";

std::string_view without_outer_tags(std::string_view text) {
  while (true) {
    text = trim(text);
    const std::size_t size = text.size();
    for (const std::string_view tag : {open_tag, close_tag}) {
      if (text.starts_with(tag)) text.remove_prefix(tag.size());
      if (text.ends_with(tag)) text.remove_suffix(tag.size());
    }
    if (text.size() == size) return text;
  }
}

// Splits at the last closing tag: a model that closes its block, thinks on and closes it again
// answers only then. Tags that trail the answer do not count.
Thinking split_inline(std::string_view text, bool is_open) {
  const std::string_view inner = without_outer_tags(text);
  const auto begin = static_cast<std::size_t>(inner.data() - text.data());
  if (const auto close = inner.rfind(close_tag); close != std::string_view::npos) {
    const std::string_view after = trim(inner.substr(close + close_tag.size()));
    if (after.starts_with(open_tag)) return {inner, {}};
    return {without_outer_tags(inner.substr(0, close)), without_outer_tags(after)};
  }
  // No tag divides the text, so those around it tell what it is.
  const std::string_view before = trim(text.substr(0, begin));
  if (before.ends_with(close_tag)) return {{}, inner};
  if (is_open || !before.empty()) return {inner, {}};
  return {{}, inner};
}

}  // namespace

Thinking split_thinking(std::string_view reasoning_field, std::string_view content) {
  const std::string_view field = without_outer_tags(reasoning_field);
  if (field.empty()) {
    const std::string_view text = trim(content);
    return split_inline(text, text.ends_with(close_tag));
  }
  return {field, split_inline(content, without_outer_tags(content) == field).answer};
}

}  // namespace tracemill
