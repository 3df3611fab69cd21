#include "grammar.h"

#include "characters.h"
#include "phrases.h"

namespace tracemill {

bool is_english_grammar(std::string_view word) {
  // Capitals are abbreviations, as in WHO and IS.
  if (word.size() < 2 || word.size() > 9 || characters::is_upper(word[1])) return false;
  return phrases::is_any_of(
      word,
      {"the",    "is",     "are",      "was",     "were",      "be",      "has",     "have",
       "do",     "does",   "can",      "could",   "should",    "would",   "will",    "may",
       "might",  "must",   "need",     "it",      "this",      "that",    "these",   "there",
       "we",     "you",    "they",     "he",      "she",       "me",      "my",      "not",
       "but",    "so",     "if",       "because", "therefore", "however", "maybe",   "let",
       "wait",   "what",   "which",    "why",     "how",       "when",    "explain", "describe",
       "define", "please", "translate"});
}

bool is_chinese_grammar(char32_t code) {
  return characters::is_one_of(code, U"的了是吗呢吧么怎什何哪请我你这那但也就还很能要否与或在有");
}

}  // namespace tracemill
