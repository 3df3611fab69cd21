#include "tracemill/report/ratings.h"

#include <algorithm>
#include <numeric>

#include "tracemill/core/request.h"

namespace tracemill {

Ratings::Ratings(std::size_t experts) : seats_(experts) {
  for (std::size_t expert = 0; expert < experts; ++expert) seats_[expert].with.resize(expert);
}

void Ratings::add(std::span<const std::uint8_t> ratings) {
  const auto others = static_cast<double>(std::ssize(ratings) - std::ranges::count(ratings, 0) - 1);
  const double sum = std::accumulate(ratings.begin(), ratings.end(), 0.0);
  for (std::size_t expert = 0; expert < ratings.size(); ++expert) {
    Seat& seat = seats_.at(expert);
    const std::uint8_t own = ratings[expert];
    ++seat.ratings.at(own);
    if (own == 0 || others < 1) continue;
    seat.excess += own - (sum - own) / others;
    ++seat.compared;
    for (std::size_t other = 0; other < expert; ++other) {
      const std::uint8_t theirs = ratings[other];
      if (theirs == 0) continue;
      ++seat.with[other][own][theirs];
      all_[own][theirs] += 1 / others;  // So that each rating weighs 1, whatever its company.
    }
  }
}

double Ratings::leniency(std::size_t expert) const {
  const Seat& seat = seats_[expert];
  return seat.compared > 0 ? seat.excess / seat.compared : not_scored;
}

double Ratings::alpha() const { return ordinal_alpha(all_); }

double Ratings::alpha(std::size_t expert, std::size_t other) const {
  if (expert == other) return not_scored;
  return ordinal_alpha(seats_[std::max(expert, other)].with[std::min(expert, other)]);
}

// `pairs` holds each pair in one order only. The ordinal distance between two ratings is that
// between their mean ranks.
double Ratings::ordinal_alpha(const Coincidences& pairs) {
  std::array<double, top_rating + 1> uses{};
  std::array<double, top_rating + 1> rank{};
  double total = 0;
  for (std::size_t a = 1; a <= top_rating; ++a) {
    for (std::size_t b = 1; b <= top_rating; ++b) uses[a] += pairs[a][b] + pairs[b][a];
    rank[a] = total + uses[a] / 2;
    total += uses[a];
  }
  double observed = 0;
  double expected = 0;
  for (std::size_t a = 1; a <= top_rating; ++a) {
    for (std::size_t b = 1; b <= top_rating; ++b) {
      const double distance = (rank[a] - rank[b]) * (rank[a] - rank[b]);
      observed += 2 * pairs[a][b] * distance;
      expected += uses[a] * uses[b] * distance;
    }
  }
  return expected > 0 ? 1 - (total - 1) * observed / expected : not_scored;
}

}  // namespace tracemill
