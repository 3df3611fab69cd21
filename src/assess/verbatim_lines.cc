#include "verbatim_lines.h"

#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

// The reader has checked the syntax, so counting braces is enough.
bool is_one_object(std::string_view text) {
  if (!text.starts_with('{')) return false;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && (text[at] == '{' || text[at] == '}')) {
      depth += text[at] == '{' ? 1 : -1;
      if (depth == 0) return at + 1 == text.size();
    }
  }
  return false;
}

}  // namespace

VerbatimLines::VerbatimLines(const std::string& path, const ReadOptions& options)
    : input_(path, options), is_json_lines_(trim(input_.window()).starts_with('{')) {}

std::string_view VerbatimLines::whole_line() {
  std::size_t end = input_.window().find('\n');
  while (end == std::string_view::npos && input_.extend()) end = input_.window().find('\n');
  return end == std::string_view::npos ? input_.window() : input_.window().substr(0, end + 1);
}

std::optional<std::string_view> VerbatimLines::row_at(std::uint64_t line) {
  if (!is_json_lines_) return std::nullopt;
  std::string_view text = whole_line();
  for (; input_.line() < line && !text.empty(); text = whole_line()) input_.consume(text.size());
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (input_.line() != line || !is_one_object(trim(text))) return std::nullopt;
  return text;
}

}  // namespace tracemill
