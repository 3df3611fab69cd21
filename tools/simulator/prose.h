#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "simulator/random.h"

namespace tracemill::sim {

// Written as "[sim 3fa9c2d1e0 87]". It travels with a trace's text, so any pool can tell which
// trace it is asked about, and how good that is, without shared state.
struct Marker {
  std::string id;   // Ten hexadecimal digits.
  int quality = 0;  // 0 to 99.

  static Marker draw(Random& random);
  static std::optional<Marker> find(std::string_view text);
  std::string text() const;
};

// Invented names and numbers keep the stretches that two sentences share to a few words.
std::string sentence(Random& random, bool chinese);

// Whole paragraphs, separated by blank lines, of at least this many tokens in all.
std::string paragraphs(Random& random, bool chinese, std::size_t tokens);

}  // namespace tracemill::sim
