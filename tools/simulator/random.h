#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <numbers>

namespace tracemill::sim {

// SplitMix64. Unlike those of <random>, its draws are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double share) { return uniform() < share; }

  // Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(high - low + 1));
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  const auto& pick(const auto& items) { return items[next() % std::size(items)]; }

 private:
  std::uint64_t state_;
};

}  // namespace tracemill::sim
