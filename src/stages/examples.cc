#include "tracemill/stages/examples.h"

#include <fmt/compile.h>

#include <algorithm>

namespace tracemill {
namespace {

constexpr std::string_view key_prefix = "example/";
constexpr std::size_t drawn_a_language = 256;
constexpr std::size_t fewest_kept = 8;  // With fewer, every prompt would show the same.
constexpr std::size_t longest_bytes = 600;

}  // namespace

std::string ExampleDraw::key_of(const std::string& question) const {
  const Digest lot = combine(Digest{.low = seed_}, digest_of(question));
  return fmt::format(FMT_COMPILE("{}{:016x}"), key_prefix, lot.high);
}

void ExampleDraw::offer(const std::string& question) {
  if (question.size() > longest_bytes) return;
  std::string key = key_of(question);
  Drawn& drawn = drawn_[language_of(question)];
  if (earlier_.contains(key)) ++drawn.earlier_met;
  if (drawn.lowest.size() == drawn_a_language) {
    if (key >= drawn.lowest.rbegin()->first) return;
    drawn.lowest.erase(std::prev(drawn.lowest.end()));
  }
  drawn.lowest.emplace(std::move(key), question);
}

PromptTexts ExampleDraw::drawn() const {
  PromptTexts chosen;
  for (const auto& [language, drawn] : drawn_) {
    for (const auto& example : drawn.earlier_met >= fewest_kept ? earlier_ : drawn.lowest) {
      if (language_of(example.second) == language) chosen.insert(example);
    }
  }
  return chosen;
}

ExamplePool::ExamplePool(const PromptTexts& prompts) {
  for (const auto& [key, text] : prompts) {
    if (key.starts_with(key_prefix)) questions_[language_of(text)].emplace(digest_of(text), text);
  }
}

// Each question draws its own number, so one that is withdrawn changes only the prompts that
// showed it.
std::vector<std::string> ExamplePool::choose(const std::string& source,
                                             std::span<const std::string> ancestors,
                                             std::size_t count, const Digest& lot) const {
  std::vector<std::pair<Digest, const std::string*>> drawn;
  if (const auto known = questions_.find(language_of(source)); known != questions_.end()) {
    for (const auto& [digest, text] : known->second) {
      if (text != source) drawn.emplace_back(combine(lot, digest), &text);
    }
  }
  ancestors = ancestors.last(std::min(ancestors.size(), count / 4));
  std::ranges::sort(drawn);
  drawn.resize(std::min(drawn.size(), count - ancestors.size()));
  for (const std::string& text : ancestors)
    drawn.emplace_back(combine(lot, digest_of(text)), &text);

  std::ranges::sort(drawn, {}, [](const auto& each) { return each.first.low; });
  std::vector<std::string> chosen;
  chosen.reserve(drawn.size());
  for (const auto& [number, text] : drawn) chosen.push_back(*text);
  return chosen;
}

}  // namespace tracemill
