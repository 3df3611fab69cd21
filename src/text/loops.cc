#include "tracemill/text/loops.h"

#include <algorithm>
#include <array>
#include <utility>

#include "characters.h"

namespace tracemill {
namespace {

// A sample is taken where the hash is this small, or else after so many bytes, since a short cycle
// may have no small hash.
constexpr std::uint64_t sample_below = UINT64_MAX / 32;
constexpr std::int32_t max_stretch = 64;

// What a byte adds to the debt: in its second, third, fourth and any later verbatim copy, and when
// it is new.
constexpr std::array<std::int64_t, 4> copy_cost = {0, 1, 6, 8};
constexpr std::int64_t novelty_credit = 4;

// The debt allowed is this plus half the bytes before it began: long traces do find their way out
// of circles, and more is lost by cutting one.
constexpr std::int64_t base_allowance = 3072;

constexpr std::size_t min_slots = 64;
constexpr std::size_t max_slots = 8192;  // Remembers about 170 kB of text.
constexpr std::uint32_t count_bits = 8;
constexpr std::uint32_t max_count = (1U << count_bits) - 1;

// SplitMix64's finalizer.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

constexpr auto byte_hashes = [] {
  std::array<std::uint64_t, 256> hashes{};
  for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = scramble(i + 1);
  return hashes;
}();

// The same words around new numbers are honest work for dozens of lines, and for hundreds in a
// table that is mostly digits.
std::int64_t counting_cost(std::int64_t bytes, std::int64_t digits, std::uint32_t sightings) {
  if (sightings < 2) return 0;
  const std::int64_t wordy_bytes = std::max(bytes - 4 * digits, bytes / 16);
  return wordy_bytes * std::min(sightings, 128U) / 16;
}

}  // namespace

bool LoopDetector::feed(std::string_view chunk) {
  for (const char byte : chunk) {
    if (verdict_due_ != 0) [[unlikely]] {
      is_loop_ = is_loop_ || !characters::is_continuation(byte) || length_ == verdict_due_;
      if (is_loop_) break;
      ++length_;
      continue;
    }
    ++length_;
    if (characters::is_digit(byte)) {
      last_digits_ = last_digits_ << 8 | static_cast<unsigned char>(byte);
      ++stretch_.digits;
    } else {
      hash_ = (hash_ << 2) + byte_hashes[static_cast<unsigned char>(byte)];
      stretch_.least_hash = std::min(stretch_.least_hash, hash_);
    }
    if (++stretch_.bytes == max_stretch || stretch_.least_hash < sample_below) take_sample();
  }
  return is_loop_;
}

void LoopDetector::take_sample() {
  const Stretch stretch = std::exchange(stretch_, {});
  Sightings now{.of_words = tally_.add(stretch.least_hash)};
  if (now.of_words == 0) {
    debt_ -= novelty_credit * stretch.bytes;
  } else {
    now.verbatim = tally_.add(scramble(stretch.least_hash) + last_digits_);
    // A stretch is only as stale as the samples at both its ends, so a pet phrase costs nothing.
    const auto copies =
        std::min<std::size_t>({now.verbatim, previous_.verbatim, copy_cost.size() - 1});
    const std::uint32_t sightings = std::min(now.of_words, previous_.of_words);
    debt_ += std::max(stretch.bytes * copy_cost[copies],
                      counting_cost(stretch.bytes, stretch.digits, sightings));
  }
  previous_ = now;

  if (debt_ <= 0) {
    debt_ = 0;
    debt_free_length_ = length_;
  } else if (debt_ >= base_allowance + static_cast<std::int64_t>(debt_free_length_ / 2)) {
    verdict_due_ = length_ + 3;
  }
}

std::uint32_t LoopDetector::Tally::add(std::uint64_t sample) {
  if (used_ >= slots_.size() / 4 * 3) make_room();
  const auto fingerprint = static_cast<std::uint32_t>(scramble(sample)) >> count_bits;
  std::uint32_t& slot = slot_for(fingerprint);
  const std::uint32_t count = slot & max_count;
  if (count == 0) ++used_;
  slot = fingerprint << count_bits | std::min(count + 1, max_count);
  return count;
}

// A slot holds a fingerprint above a count, and is 0 when free.
std::uint32_t& LoopDetector::Tally::slot_for(std::uint32_t fingerprint) {
  for (std::size_t i = fingerprint;; ++i) {
    std::uint32_t& slot = slots_[i & (slots_.size() - 1)];
    if (slot == 0 || slot >> count_bits == fingerprint) return slot;
  }
}

// Doubles the table or, at its largest, starts afresh.
void LoopDetector::Tally::make_room() {
  const std::size_t size = std::clamp(2 * slots_.size(), min_slots, max_slots);
  const auto old = std::exchange(slots_, std::vector<std::uint32_t>(size));
  if (old.size() == size) {
    used_ = 0;
    return;
  }
  for (const std::uint32_t slot : old) {
    if (slot != 0) slot_for(slot >> count_bits) = slot;
  }
}

}  // namespace tracemill
