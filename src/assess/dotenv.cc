#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "tracemill/assess/panel.h"
#include "tracemill/core/error.h"
#include "tracemill/core/files.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::size_t longest_value = 1 << 20;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// `text` begins with the quote. Nothing if that is never closed.
std::optional<std::string> take_quoted(std::string_view& text) {
  const char quote = text.front();
  const std::string_view escapes = quote == '"' ? "\\'\"nrt" : "\\'";
  constexpr std::string_view meanings = "\\'\"\n\r\t";
  std::string value;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == quote) {
      text.remove_prefix(at);
      take_line(text);
      return value;
    }
    const bool may_escape = text[at] == '\\' && at + 1 < text.size();
    const std::size_t escape = may_escape ? escapes.find(text[at + 1]) : none;
    value += escape == none ? text[at] : meanings[escape];
    if (escape != none) ++at;
  }
  return std::nullopt;
}

std::optional<std::string> take_value(std::string_view& text) {
  const std::size_t start = text.find_first_not_of(" \t");
  if (start != none && (text[start] == '"' || text[start] == '\'')) {
    text.remove_prefix(start);
    return take_quoted(text);
  }
  const std::string_view line = take_line(text);
  return std::string(trim(line.substr(0, std::min(line.find(" #"), line.find("\t#")))));
}

// Fills in ${NAME} and ${NAME:-default}.
std::string expanded(std::string_view value, const Variables& variables) {
  std::string text;
  while (text.size() <= longest_value) {
    const std::size_t open = value.find("${");
    const std::size_t close = value.find('}', open);
    if (close == none) return text.append(value);
    const std::string_view inside = value.substr(open + 2, close - open - 2);
    const std::size_t fallback = inside.find(":-");
    const auto found = variables.find(inside.substr(0, fallback));
    text.append(value.substr(0, open));
    if (found != variables.end()) {
      text.append(found->second);
    } else if (fallback != none) {
      text.append(inside.substr(fallback + 2));
    }
    value.remove_prefix(close + 1);
  }
  return text;
}

}  // namespace

Variables with_dotenv(Variables environment, const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return environment;
  std::string text = read_file(path, "environment file");
  if (!is_utf8(text) || text.find('\0') != none) {
    throw bad_input("{}: the file is not UTF-8", path.string());
  }
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');

  Variables variables = environment;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = std::string_view(text).substr(0, text.size() - rest.size());
    const auto fault = [&](std::string_view cause) {
      return bad_input("{}:{}: {}", path.string(), std::ranges::count(before, '\n') + 1, cause);
    };
    const std::size_t equals = rest.find_first_of("=\n");
    std::string_view name = trim(rest.substr(0, equals));
    if (name.starts_with("export ")) name = trim(name.substr(std::size("export")));
    const bool assigns = equals != none && rest[equals] == '=';
    if (!name.starts_with('#') && name.find_first_of(" :") != none)
      throw fault("expected NAME=VALUE");
    if (name.starts_with('#') || !assigns) {
      take_line(rest);
      continue;
    }
    rest.remove_prefix(equals + 1);
    std::optional<std::string> value = take_value(rest);
    if (!value) throw fault("a quote is not closed");
    *value = expanded(*value, variables);
    if (value->size() > longest_value) throw fault("the value is over 1 MB");
    if (!environment.contains(name)) variables[std::string(name)] = std::move(*value);
  }
  return variables;
}

}  // namespace tracemill
