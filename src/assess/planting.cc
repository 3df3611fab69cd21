#include "tracemill/assess/planting.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace tracemill {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

struct Edit {
  std::size_t at = 0;
  std::size_t length = 0;
  std::string replacement;
};

bool begins_with_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.starts_with(word); });
}

bool ends_with_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.ends_with(word); });
}

// A question claims nothing, however it is changed.
bool is_in_question(std::string_view rest) {
  for (; !rest.empty() && !begins_with_any(rest, {". ", "。", "!", "！", "\n"});
       rest.remove_prefix(1)) {
    if (begins_with_any(rest, {"?", "？"})) return true;
  }
  return false;
}

// As in "B12", "COVID-19", "Step 3", "第2" and the markers of a list.
bool is_label(std::string_view before, std::string_view after) {
  if (ends_with_any(before, {"Step ", "step ", "第", "步骤", "_", "_{"})) return true;
  const bool is_marked =
      begins_with_any(after, {". ", ".*", ")", "）", "、"}) ||
      (after.starts_with('.') && after.size() > 1 && digits.find(after[1]) == none);
  const std::size_t last = before.find_last_not_of(" \t*#(");
  if (is_marked && (last == none || before[last] == '\n')) return true;
  if (is_marked && ends_with_any(before.substr(0, last + 1), {"：", "；", "。", "（"})) return true;
  if (before.ends_with('-')) before.remove_suffix(1);
  return !before.empty() && std::isalpha(static_cast<unsigned char>(before.back())) != 0;
}

std::optional<std::string> apply_one(std::string_view text, std::vector<Edit> edits,
                                     std::uint64_t lot) {
  std::erase_if(edits, [&](const Edit& edit) { return is_in_question(text.substr(edit.at, 400)); });
  if (edits.empty()) return std::nullopt;
  const Edit& edit = edits[lot % edits.size()];
  return std::string(text).replace(edit.at, edit.length, edit.replacement);
}

}  // namespace

std::optional<std::string> with_changed_number(std::string_view text, std::uint64_t lot) {
  std::vector<Edit> edits;
  for (std::size_t at = text.find_first_of(digits); at != none;
       at = text.find_first_of(digits, text.find_first_not_of("0123456789.,", at))) {
    const std::size_t end = std::min(text.find_first_not_of(digits, at), text.size());
    if (is_label(text.substr(0, at), text.substr(end))) continue;
    // The leading digit moves far, so that the result is no rounding of the truth.
    edits.push_back({at, 1, std::string(1, "7678912345"[text[at] - '0'])});
  }
  return apply_one(text, std::move(edits), lot);
}

std::optional<std::string> with_negation(std::string_view text, std::uint64_t lot) {
  std::vector<Edit> edits;
  for (const std::string_view verb :
       {" is ", " are ", " was ", " were ", " can ", " should ", " must ", " will "}) {
    for (std::size_t at = text.find(verb); at != none; at = text.find(verb, at + 1)) {
      const std::size_t end = at + verb.size();
      if (begins_with_any(text.substr(end), {"not", "no ", "never "})) continue;
      edits.push_back({end - 1, 0, verb == " can " ? "not" : " not"});
    }
  }
  for (const std::string_view verb :
       {"是", "可以", "需要", "应该", "能够", "属于", "会导致", "会引起"}) {
    for (std::size_t at = text.find(verb); at != none; at = text.find(verb, at + 1)) {
      // Already negated, or part of another word such as 但是.
      if (ends_with_any(text.substr(0, at),
                        {"不", "否", "无", "没", "非", "的", "但", "可", "于", "还", "总", "只",
                         "要", "凡", "若", "其", "别", "或", "而", "像", "正", "倒", "算"}) ||
          begins_with_any(text.substr(at + verb.size()), {"否", "不", "的"})) {
        continue;
      }
      edits.push_back({at, 0, "不"});
    }
  }
  return apply_one(text, std::move(edits), lot);
}

}  // namespace tracemill
