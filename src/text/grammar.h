#pragma once

#include <string_view>

// The small words that sentences have and names, titles and formulas lack.
namespace tracemill {

bool is_english_grammar(std::string_view word);
bool is_chinese_grammar(char32_t code);

}  // namespace tracemill
