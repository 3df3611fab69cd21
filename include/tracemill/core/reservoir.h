#pragma once

#include <map>
#include <vector>

#include "tracemill/core/digest.h"

namespace tracemill {

// A random sample of a stream that is the same in any order: the entries with the lowest lots.
template <class T>
class Reservoir {
 public:
  explicit Reservoir(std::size_t size, std::uint64_t seed = 0) : size_(size), seed_(seed) {}

  // Calls `make` only for an entry that leads so far.
  template <class Make>
  void enter(const Digest& ticket, Make make) {
    const Digest lot = combine(Digest{.high = seed_}, ticket);
    if (leading_.size() == size_) {
      if (lot >= leading_.rbegin()->first) return;
      leading_.erase(std::prev(leading_.end()));
    }
    leading_.emplace(lot, make());
  }

  // By lot, so that the first few are a random sample too.
  const std::multimap<Digest, T>& drawn() const { return leading_; }
  std::vector<T> winners() const {
    std::vector<T> winners;
    winners.reserve(leading_.size());
    for (const auto& [lot, entry] : leading_) winners.push_back(entry);
    return winners;
  }

 private:
  std::size_t size_;
  std::uint64_t seed_;
  std::multimap<Digest, T> leading_;
};

}  // namespace tracemill
