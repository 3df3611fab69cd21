#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tracemill {

// Notices, as a text streams in, that it has stopped saying anything new.
//
// It samples a phrase about every 30 bytes, chosen by content so that a passage gives the same
// samples each time it comes. Samples that keep coming back run up a debt, new ones pay it off, and
// too much debt is a loop. No period is assumed, so reshuffled sentences, a changed word here and
// there and a rising counter are caught too. A passage may appear three times.
class LoopDetector {
 public:
  // True once the text so far is a loop, and ever after. How it is cut into chunks has no effect.
  bool feed(std::string_view chunk);

  // The bytes up to the verdict, which falls between characters; until then, all that were fed.
  std::size_t length() const { return length_; }

 private:
  // How often each sample has been seen, in four bytes a sample.
  class Tally {
   public:
    // Returns the count before this sighting, at most 255.
    std::uint32_t add(std::uint64_t sample);

   private:
    std::uint32_t& slot_for(std::uint32_t fingerprint);
    void make_room();

    std::vector<std::uint32_t> slots_;
    std::size_t used_ = 0;
  };

  // The text since the last sample.
  struct Stretch {
    std::uint64_t least_hash = UINT64_MAX;
    std::int32_t bytes = 0;
    std::int32_t digits = 0;
  };

  struct Sightings {
    std::uint32_t of_words = 0;
    std::uint32_t verbatim = 0;  // With the same numbers too, not counting the first.
  };

  void take_sample();

  std::uint64_t hash_ = 0;  // Of the last 32 bytes that were not digits.
  Stretch stretch_;
  std::size_t length_ = 0;
  std::size_t verdict_due_ = 0;  // Once the debt is too high, the latest end of that character.
  std::uint32_t last_digits_ = 0;
  bool is_loop_ = false;

  Sightings previous_;
  std::int64_t debt_ = 0;
  std::size_t debt_free_length_ = 0;
  Tally tally_;
};

}  // namespace tracemill
