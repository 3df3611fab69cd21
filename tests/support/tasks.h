#pragma once

#include "tracemill/core/task.h"

#include <boost/asio/io_context.hpp>
#include <optional>

namespace tracemill {

template <class T>
Task<> keep_result(Task<T> task, std::optional<T>& result) {
  result.emplace(co_await std::move(task));
}

// Runs `task` on a loop of its own.
template <class T>
T finish(Task<T> task) {
  Loop loop;
  if constexpr (std::is_void_v<T>) {
    run_until_done(loop, std::move(task));
  } else {
    std::optional<T> result;
    run_until_done(loop, keep_result(std::move(task), result));
    return std::move(*result);
  }
}

}  // namespace tracemill
