#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace tracemill {

enum class ExitStatus : std::uint8_t {
  finished = 0,
  failure = 1,
  bad_input = 2,     // Usage, recipe or corpus: the same command would fail again.
  unreachable = 69,  // Resumable.
  stopped = 75,      // Resumable.
};

// Ends the command. The message is for the user, and names the cause and the place.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error failure(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::failure, fmt::format(format, std::forward<Args>(args)...)};
}

inline ExitStatus status_of(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr ? ours->status() : ExitStatus::failure;
}

}  // namespace tracemill
