#include "tracemill/corpus/table_row.h"

#include <algorithm>

namespace tracemill {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool ends_cell(char c, char separator) { return c == separator || c == '\n' || c == '\r'; }

// Three fast searches beat one slow one. Blocks keep a character that never occurs from being
// sought to the end of the text.
std::size_t end_of_plain_cell(std::string_view text, std::size_t at, char separator) {
  constexpr std::size_t block_bytes = 256;
  while (true) {
    std::string_view block = text.substr(at, block_bytes);
    for (const char ending : {separator, '\n', '\r'}) block = block.substr(0, block.find(ending));
    at += block.size();
    if (block.size() < block_bytes) return at;
  }
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(' ', at), text.size());
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != none && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

std::string unquote(std::string_view inside) {
  if (inside.find('"') == none && inside.find('\r') == none) return std::string(inside);
  std::string cell;
  cell.reserve(inside.size());
  for (std::size_t at = 0; at < inside.size(); ++at) {
    const char c = inside[at];
    cell += c == '\r' ? '\n' : c;
    if (c == '"' || inside.substr(at).starts_with("\r\n")) ++at;
  }
  return cell;
}

}  // namespace

void TableRow::parse(std::string_view text, char separator, bool is_last) {
  cells.clear();
  status = Status::incomplete;
  for (std::size_t at = 0;;) {
    std::size_t end = none;
    if (const std::size_t opening = skip_blanks(text, at); text.substr(opening).starts_with('"')) {
      const std::size_t closing = closing_quote(text, opening);
      if (closing == none) {
        if (is_last) status = Status::open_quote;
        return;
      }
      const std::string_view inside = text.substr(opening + 1, closing - opening - 1);
      const std::size_t after = skip_blanks(text, closing + 1);
      if (after == text.size() || ends_cell(text[after], separator)) {
        cells.push_back(unquote(inside));
        end = after;
      } else if (inside.find_first_of("\r\n") != none) {
        // Reading on would swallow the rows between a stray quote and the next one.
        status = Status::open_quote;
        return;
      }
      // Otherwise the cell merely begins with a quotation, as in TSV written without quoting.
    }
    if (end == none) {
      end = end_of_plain_cell(text, at, separator);
      cells.emplace_back(text.substr(at, end - at));
    }
    const std::string_view rest = text.substr(end);
    if (!is_last && (rest.empty() || rest == "\r")) return;
    if (!rest.starts_with(separator)) {
      bytes = std::min(text.size(), end + (rest.starts_with("\r\n") ? 2 : 1));
      status = Status::ok;
      return;
    }
    at = end + 1;
  }
}

}  // namespace tracemill
