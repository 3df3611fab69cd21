// Times elimination over many questions, and counts the near copies that it misses.
//
// usage: tracemill-elimination CORPUS [QUESTIONS]
//
// The questions are random walks over the corpus's own pairs of characters or words, so common
// pairs are as common as in real text. QUESTIONS of them start the pool, and as many are
// candidates.

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <random>

#include "tracemill/cluster/offspring.h"
#include "tracemill/corpus/corpus.h"

namespace tracemill {
namespace {

using Pieces = std::vector<std::uint32_t>;

class Babbler {
 public:
  explicit Babbler(const std::string& path) {
    Corpus corpus({.paths = {path}}, {});
    std::map<std::string, std::uint32_t> numbers;
    while (const std::optional<Query> query = corpus.next()) {
      const std::string text = query->question + ' ';
      std::size_t size = 0;
      for (std::size_t at = 0, end = 0; at < text.size(); at = end, ++size) {
        end = (text[at] & 0xF0) == 0xE0 ? at + 3
                                        : text.find_first_of(" \xE4\xE5\xE6\xE7\xE8\xE9", at + 1);
        end = std::min(end, text.size());
        const auto [known, is_new] = numbers.emplace(text.substr(at, end - at), pieces_.size());
        if (is_new) pieces_.push_back(known->first);
        places_.resize(pieces_.size());
        places_[known->second].push_back(all_.size());
        all_.push_back(known->second);
      }
      sizes_.push_back(size);
    }
  }

  Pieces question() { return walk(std::max<std::size_t>(pick(sizes_), 8)); }

  // Replaces runs of one to four pieces, at up to one place in six.
  Pieces edited(Pieces text) {
    for (std::size_t edits = 1 + random_() % (text.size() / 6); edits > 0; --edits) {
      const auto at = static_cast<std::ptrdiff_t>(random_() % text.size());
      const auto cut =
          std::min(static_cast<std::ptrdiff_t>(1 + random_() % 4), std::ssize(text) - at);
      const Pieces other = walk(1 + random_() % 4);
      text.insert(text.erase(text.begin() + at, text.begin() + at + cut), other.begin(),
                  other.end());
    }
    return text;
  }

  std::string spell(const Pieces& text) const {
    std::string spelt;
    for (const std::uint32_t piece : text) spelt += pieces_[piece];
    return spelt + '?';
  }

  template <class Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

 private:
  Pieces walk(std::size_t size) {
    Pieces text{pick(all_)};
    while (text.size() < size) text.push_back(all_[(pick(places_[text.back()]) + 1) % all_.size()]);
    return text;
  }

  std::mt19937_64 random_{1};
  std::vector<std::string> pieces_;
  std::vector<std::vector<std::size_t>> places_;  // In `all_`, by piece.
  Pieces all_;
  std::vector<std::size_t> sizes_;
};

template <class Work>
double cpu_seconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

constexpr std::size_t batch = 1000;
constexpr std::size_t copy_every = 20;

// Returns the questions that are copied later.
std::vector<Pieces> fill_pool(Offspring& offspring, Babbler& babbler, std::size_t count) {
  std::vector<Pieces> originals;
  double seconds = 0;
  for (std::size_t made = 0; made < count;) {
    std::vector<Query> rows;
    for (; made < count && rows.size() < batch; ++made) {
      const Pieces text = babbler.question();
      if (made % copy_every == 0) originals.push_back(text);
      rows.push_back({.question = babbler.spell(text)});
    }
    seconds += cpu_seconds([&] { offspring.add_to_pool(rows); });
  }
  fmt::print("{} corpus questions indexed in {:.1f} CPU s\n", count, seconds);
  return originals;
}

void measure(const std::string& corpus, std::size_t count) {
  Babbler babbler(corpus);
  Offspring offspring(Recipe{.evolve = EvolveSpec()});
  const std::vector<Pieces> originals = fill_pool(offspring, babbler, count);
  std::map<int, std::pair<int, int>> copies;  // Found and planted, by tenth of ROUGE-L.
  std::size_t accepted = 0;
  double seconds = 0;
  for (std::size_t first = 0; first < count; first += batch) {
    Row source;
    std::vector<Candidate>& candidates = source.outcome.emplace().candidates;
    for (std::size_t i = first; i < std::min(count, first + batch); ++i) {
      const Pieces text =
          i % copy_every == 0 ? babbler.edited(originals[i / copy_every]) : babbler.question();
      candidates.push_back({.question = babbler.spell(text), .reference = "Rest."});
    }
    std::vector<Query> rows;
    seconds += cpu_seconds([&] { rows = offspring.admit(source); });
    accepted += std::ranges::count(rows, QueryStatus::ok, &Query::status);
    for (std::size_t i = 0; i < rows.size(); i += copy_every) {
      const std::string original = babbler.spell(originals[(first + i) / copy_every]);
      const double rouge = RougeL(tokens_of(rows[i].question)).against(tokens_of(original));
      if (rouge <= 0.7) continue;
      auto& [found, planted] = copies[std::min(static_cast<int>(10 * rouge), 9)];
      found += rows[i].status == QueryStatus::ok ? 0 : 1;
      ++planted;
    }
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} candidates sifted in {:.1f} CPU s; {} accepted; peak memory {} MB\n", count,
             seconds, accepted, usage.ru_maxrss / 1024);
  for (const auto& [tenth, counts] : copies) {
    fmt::print("copies with ROUGE-L from 0.{}: {} of {} found, {:.1f}%\n", tenth, counts.first,
               counts.second, 100.0 * counts.first / counts.second);
  }
}

}  // namespace
}  // namespace tracemill

int main(int count, char** words) try {
  if (count < 2 || count > 3)
    throw std::runtime_error("usage: tracemill-elimination CORPUS [QUESTIONS]");
  tracemill::measure(words[1], count == 3 ? std::stoul(words[2]) : 1'000'000);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
