#include <algorithm>

#include "characters.h"
#include "grammar.h"
#include "tracemill/text/unicode.h"

namespace tracemill {

// Each language gets a point for a word or a Han character, and several for a piece of grammar.
Language language_of(std::string_view text) {
  using namespace characters;
  constexpr std::size_t grammar_points = 6;
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return Language::en;

  std::size_t chinese = 0;
  std::size_t other = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t begin = at;
    while (at < text.size() && is_letter(text[at])) ++at;
    if (at > begin) {
      const std::string_view word = text.substr(begin, at - begin);
      // Symbols, units and abbreviations are the same in both languages.
      const bool is_word = word.size() > 2 && is_lower(word[1]) && is_lower(word.back());
      other += is_english_grammar(word) ? grammar_points : std::size_t{is_word};
      continue;
    }
    const Character c = character_at(text, at);
    if (is_han(c.code)) chinese += is_chinese_grammar(c.code) ? grammar_points : 1;
    if (is_kana(c.code)) other += grammar_points;
    if (is_other_script(c.code)) ++other;
    at += c.size;
  }
  return chinese > 0 && chinese >= other ? Language::zh : Language::en;
}

}  // namespace tracemill
