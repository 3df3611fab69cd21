#pragma once

#include <array>
#include <cstdint>

#include "tracemill/core/enum_names.h"

namespace tracemill {

// The stages that call models. Those that score a trace are listed cheapest first.
enum class Stage : std::uint8_t { generate, reward, quorum, steps, screen, evolve };
BOOST_DESCRIBE_ENUM(Stage, generate, reward, quorum, steps, screen, evolve)

inline constexpr std::array scoring_stages{Stage::reward, Stage::quorum, Stage::steps};

template <class T>
struct ByStage {
  std::array<T, names_of<Stage>.size()> values{};

  T& operator[](Stage stage) { return values[static_cast<std::size_t>(stage)]; }
  const T& operator[](Stage stage) const { return values[static_cast<std::size_t>(stage)]; }
};

}  // namespace tracemill
