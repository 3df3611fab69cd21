#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace tracemill {

// Numbers from 0, in sets that can be joined. A set goes by its lowest number.
class DisjointSets {
 public:
  explicit DisjointSets(std::uint32_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t find(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::uint32_t first, std::uint32_t second) {
    first = find(first);
    second = find(second);
    parents_[std::max(first, second)] = std::min(first, second);
  }

  // The set of each number.
  std::vector<std::uint32_t> take() && {
    for (std::uint32_t& parent : parents_) parent = parents_[parent];
    return std::move(parents_);
  }

 private:
  std::vector<std::uint32_t> parents_;  // None is higher than its child.
};

}  // namespace tracemill
