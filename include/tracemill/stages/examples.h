#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tracemill/core/digest.h"
#include "tracemill/recipe/prompts.h"

namespace tracemill {

// Picks the corpus questions that prompts may show as examples: in each language, those with the
// lowest hashes. They are part of the prompts, and are sent and stored with them.
//
// A run directory keeps those of its first run for as long as the corpus has several of them.
// Otherwise a longer or shorter corpus would change prompts, and their replies would be bought
// again.
class ExampleDraw {
 public:
  ExampleDraw(PromptTexts earlier, std::uint32_t seed)
      : earlier_(std::move(earlier)), seed_(seed) {}

  // Call with every usable question of the corpus, in any order.
  void offer(const std::string& question);

  // For a question that must not be shown any more.
  void withdraw(const std::string& question) { earlier_.erase(key_of(question)); }

  PromptTexts drawn() const;

 private:
  struct Drawn {
    PromptTexts lowest;
    std::size_t earlier_met = 0;
  };

  std::string key_of(const std::string& question) const;

  PromptTexts earlier_;
  std::uint32_t seed_;
  std::map<Language, Drawn> drawn_;
};

class ExamplePool {
 public:
  explicit ExamplePool(const PromptTexts& prompts);

  // Up to `count` in the language of `source`, and never itself. As in Self-Instruct, at most a
  // quarter are model-written: the last of `ancestors`. `lot` decides the rest, and the order.
  std::vector<std::string> choose(const std::string& source, std::span<const std::string> ancestors,
                                  std::size_t count, const Digest& lot) const;

 private:
  std::map<Language, std::map<Digest, std::string>> questions_;
};

}  // namespace tracemill
