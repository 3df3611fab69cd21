#pragma once

#include <cstdint>
#include <string>

namespace tracemill {

// Where an evolved question came from.
struct Lineage {
  std::uint8_t round = 1;
  std::string operator_name;
  std::string stopped_by;  // The role whose work or verdict dropped it, if one did.
  std::string parent_id;
  std::string source_id;
  std::uint64_t source = 0;           // The position of the corpus row.
  std::uint32_t parent_distance = 0;  // In rows, after the first round.

  std::uint64_t parent_of(std::uint64_t position) const {
    return round == 1 ? source : position - parent_distance;
  }

  bool operator==(const Lineage&) const = default;
};

}  // namespace tracemill
