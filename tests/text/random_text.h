#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace tracemill {

// Seeded text for property tests, the same with every standard library.
class RandomText {
 public:
  explicit RandomText(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  std::string from(std::initializer_list<std::string_view> pieces, std::size_t count) {
    std::string text;
    while (count-- > 0) text += std::data(pieces)[below(pieces.size())];
    return text;
  }

  // Made-up words, which repeat no phrase.
  std::string english(std::size_t characters) {
    std::string text;
    while (characters-- > 0) text += below(6) == 0 ? ' ' : static_cast<char>('a' + below(26));
    return text;
  }

  std::string chinese(std::size_t characters) {
    std::string text;
    while (characters-- > 0) {
      for (const std::size_t byte : {0xE5 + below(4), 0x80 + below(64), 0x80 + below(64)}) {
        text += static_cast<char>(byte);
      }
    }
    return text;
  }

 private:
  std::mt19937 engine_;
};

inline std::string repeat(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace tracemill
