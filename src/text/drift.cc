#include <algorithm>

#include "characters.h"
#include "grammar.h"
#include "phrases.h"
#include "tracemill/text/flags.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

using namespace characters;
using namespace phrases;

// Visits the text outside code fences and inline code until `test` holds.
bool any_prose(std::string_view text, bool (*test)(std::string_view)) {
  while (true) {
    const std::size_t open = text.find('`');
    if (test(text.substr(0, open))) return true;
    if (open == std::string_view::npos) return false;
    const bool is_fence = text.substr(open).starts_with("```");
    const std::size_t mark_size = is_fence ? 3 : 1;
    text.remove_prefix(open + mark_size);
    const std::size_t close = is_fence ? text.find("```") : text.find_first_of("`\n");
    if (close != std::string_view::npos && text[close] == '`')
      text.remove_prefix(close + mark_size);
  }
}

// Eight words in a row, three of them grammar: more than a name or a title has.
bool has_english_sentence(std::string_view text) {
  std::size_t words = 0;
  std::size_t grammar = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t begin = at;
    while (at < text.size() && is_letter(text[at])) ++at;
    if (at == begin) {
      // Any character beyond ASCII ends the row, but for curly quotes, dashes and symbols.
      if (static_cast<unsigned char>(text[at]) > 0xC3 && text[at] != '\xE2') words = grammar = 0;
      ++at;
    } else if (at - begin > 1 && (begin == 0 || text[begin - 1] != '\\')) {
      grammar += is_english_grammar(text.substr(begin, at - begin)) ? 1 : 0;
      if (++words >= 8 && grammar >= 3) return true;
    }
  }
  return false;
}

std::size_t skip_ascii(std::string_view text, std::size_t at) {
  while (at < text.size() && (text[at] & 0x80) == 0) ++at;
  return at;
}

// Calls `test(begin, end)` on each run of characters that `belongs` holds for, until it is true.
bool any_run(std::string_view text, auto belongs, auto test) {
  for (std::size_t at = skip_ascii(text, 0); at < text.size(); at = skip_ascii(text, at)) {
    const std::size_t begin = at;
    Character c = character_at(text, at);
    for (; belongs(c.code); c = character_at(text, at)) at += c.size;
    if (at > begin && test(begin, at)) return true;
    at += c.size;
  }
  return false;
}

// Six characters with grammar among them, or more than the longest names of herbal formulas.
bool has_chinese_sentence(std::string_view text) {
  const auto belongs = [](char32_t code) { return is_han(code) || code == U'，'; };
  return any_run(text, belongs, [&](std::size_t begin, std::size_t end) {
    std::size_t count = 0;
    bool has_grammar = false;
    for (; begin < end; begin += character_at(text, begin).size) {
      ++count;
      has_grammar = has_grammar || is_chinese_grammar(character_at(text, begin).code);
    }
    return count >= (has_grammar ? 6 : 16);
  });
}

// A Chinese word that has slipped in for an English one, as in "a common症状 of".
bool has_stray_chinese(std::string_view text) {
  return any_run(text, is_han, [&](std::size_t begin, std::size_t end) {
    return (begin >= 2 && is_lower(text[begin - 1]) && is_letter(text[begin - 2])) ||
           (end + 2 <= text.size() && is_lower(text[end]) && is_lower(text[end + 1]));
  });
}

bool has_other_sentence(std::string_view text) {
  // Each such letter begins with one of these bytes, and most text has none.
  const auto may_begin = [](unsigned char byte) {
    return (byte >= 0xD0 && byte <= 0xE3) || (byte >= 0xEA && byte <= 0xED);
  };
  std::size_t letters = 0;
  std::size_t last = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!may_begin(text[at]) || !is_other_script(character_at(text, at).code)) continue;
    letters = at - last <= 12 ? letters + 1 : 1;
    last = at;
    if (letters >= 24) return true;
  }
  return false;
}

// "Translation" and 翻译 alone are not enough, since ribosomes do it too.
bool asks_for_a_language(std::string_view question) {
  for (std::size_t at = 0; at < question.size(); ++at) {
    if (splits_word(question, at) || is_continuation(question[at]) || question[at] == ' ') continue;
    std::string_view rest = question.substr(at);
    if (begins_with(rest, {"translate", "英文", "英语", "英译", "译成", "译为", "请翻译"}))
      return true;
    if (take_front(rest, {"in", "into", "to"}) &&
        take_front(rest,
                   {"chinese", "mandarin", "english", "japanese", "korean", "russian", "arabic"}) &&
        !begins_with(rest,
                     {"medicine", "herbal", "patients", "adults", "children", "men", "women"})) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool drifts_in_language(std::string_view question, std::string_view reasoning,
                        std::string_view answer) {
  const auto has = [&](bool (*test)(std::string_view)) {
    return any_prose(reasoning, test) || any_prose(answer, test);
  };
  const auto question_has = [&](auto belongs) {
    return any_run(question, belongs, [](std::size_t, std::size_t) { return true; });
  };
  const bool is_chinese = language_of(question) == Language::zh;
  const bool is_other = question_has(is_other_script);

  // A question that has a sentence in a language may be quoted and answered in it.
  const bool into_english =
      (is_chinese || is_other) && has(has_english_sentence) && !has_english_sentence(question);
  const bool into_chinese = !is_chinese && !question_has(is_kana) &&
                            ((has(has_chinese_sentence) && !has_chinese_sentence(question)) ||
                             (!question_has(is_han) && has(has_stray_chinese)));
  const bool into_other = !is_other && has(has_other_sentence);
  return (into_english || into_chinese || into_other) && !asks_for_a_language(question);
}

}  // namespace tracemill
