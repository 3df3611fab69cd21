#pragma once

#include <gmock/gmock.h>

#include "tracemill/core/error.h"

namespace tracemill {

// Matches a callable that throws an Error with this exit status and all these words.
template <class... Words>
auto fails_with(ExitStatus status, const Words&... words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(std::string(words)))...));
}

}  // namespace tracemill
