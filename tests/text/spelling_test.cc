#include "tracemill/text/spelling.h"

#include <gtest/gtest.h>

#include <array>

namespace tracemill {
namespace {

constexpr std::array<std::string_view, 5> keys = {"mode", "model", "traces", "keep", "max_tokens"};

TEST(Nearest, FindsTheIntendedWord) {
  EXPECT_EQ(nearest("model", keys), "model");
  EXPECT_EQ(nearest("tarces", keys), "traces");
  EXPECT_EQ(nearest("maxTokens", keys), "max_tokens");
  EXPECT_EQ(nearest("KEEP", keys), "keep");
}

TEST(Nearest, CountsASwapAsOneEdit) {
  constexpr std::array<std::string_view, 2> words = {"fxxm", "from"};
  EXPECT_EQ(nearest("form", words), "from");
}

TEST(Nearest, IsEmptyOnlyWithoutCandidates) {
  EXPECT_EQ(nearest("", keys), "mode");
  EXPECT_EQ(nearest("model", {}), "");
}

}  // namespace
}  // namespace tracemill
