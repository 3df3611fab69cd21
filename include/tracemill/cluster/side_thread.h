#pragma once

#include <functional>
#include <memory>

#include "tracemill/core/task.h"

namespace tracemill {

// Does blocking work for the event loop, one piece at a time and in the order given.
class SideThread {
 public:
  SideThread();
  SideThread(const SideThread&) = delete;
  SideThread& operator=(const SideThread&) = delete;
  ~SideThread();

  // Rethrows what `work` throws.
  Task<> run(std::function<void()> work);

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace tracemill
