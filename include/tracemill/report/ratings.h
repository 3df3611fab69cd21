#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tracemill {

// How the experts rate, and how far they agree. Memory does not grow with the number of traces.
class Ratings {
 public:
  static constexpr std::size_t top_rating = 5;
  using Counts = std::array<std::uint64_t, top_rating + 1>;  // By rating; 0 is an abstention.

  explicit Ratings(std::size_t experts);

  // One trace's ratings, one an expert.
  void add(std::span<const std::uint8_t> ratings);

  const Counts& ratings_by(std::size_t expert) const { return seats_[expert].ratings; }

  // How far the expert's rating is above the others' mean, on average. NaN if it has no company.
  double leniency(std::size_t expert) const;

  // Krippendorff's alpha for ordinal data, with abstentions as missing values. NaN if no trace has
  // two ratings, or if all ratings are the same.
  double alpha() const;
  double alpha(std::size_t expert, std::size_t other) const;

 private:
  using Coincidences = std::array<std::array<double, top_rating + 1>, top_rating + 1>;

  struct Seat {
    Counts ratings{};
    double excess = 0;
    double compared = 0;
    std::vector<Coincidences> with;  // Each expert on an earlier seat.
  };

  static double ordinal_alpha(const Coincidences& pairs);

  std::vector<Seat> seats_;
  Coincidences all_{};
};

}  // namespace tracemill
