#pragma once

#include <array>
#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <string_view>

namespace tracemill {

// An enumerator's name is also its spelling in recipes, messages and scores.h5. Described
// enumerations count up from 0; stored ones grow only at the end.
template <class Enum>
inline constexpr auto names_of = []<template <class...> class List, class... Each>(List<Each...>) {
  return std::array<std::string_view, sizeof...(Each)>{Each::name...};
}(boost::describe::describe_enumerators<Enum>{});

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of<Enum>.at(static_cast<std::size_t>(value));
}

}  // namespace tracemill
