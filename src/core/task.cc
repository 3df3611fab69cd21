#include "tracemill/core/task.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace tracemill {

namespace asio = boost::asio;

constexpr double for_ever = std::numeric_limits<double>::infinity();

struct Signal::Waiter {
  asio::steady_timer timer;  // Cancelling it is what wakes the task.
};

void run_until_done(Loop& loop, Task<> task) {
  std::exception_ptr thrown;
  asio::co_spawn(loop, std::move(task), [&](std::exception_ptr error) {
    thrown = std::move(error);
    loop.stop();
  });
  loop.restart();
  loop.run();
  if (thrown) std::rethrow_exception(thrown);
}

Task<> sleep_for(double seconds) {
  Signal never;
  co_await never.wait_for(seconds);
}

Task<> yield() {
  const auto loop = co_await asio::this_coro::executor;
  co_await asio::post(loop, asio::use_awaitable);
}

Task<> Signal::wait() { return wait_for(for_ever); }

Task<> Signal::wait_for(double seconds) {
  const auto loop = co_await asio::this_coro::executor;
  Waiter waiter{asio::steady_timer(loop, asio::steady_timer::time_point::max())};
  if (seconds != for_ever) {
    waiter.timer.expires_after(std::chrono::duration_cast<asio::steady_timer::duration>(
        std::chrono::duration<double>(seconds)));
  }
  waiters_.push_back(&waiter);
  boost::system::error_code notified;
  co_await waiter.timer.async_wait(asio::redirect_error(asio::use_awaitable, notified));
  if (!notified) std::erase(waiters_, &waiter);
}

void Signal::notify() {
  for (Waiter* waiter : waiters_) waiter->timer.cancel();
  waiters_.clear();
}

Task<> TaskGroup::start(Task<> task) {
  const auto loop = co_await asio::this_coro::executor;
  ++running_;
  asio::co_spawn(loop, std::move(task), [this](std::exception_ptr error) {
    if (!first_error_) first_error_ = std::move(error);
    if (--running_ == 0) idle_.notify();
  });
}

Task<> TaskGroup::join() {
  while (running_ > 0) co_await idle_.wait();
  if (first_error_) std::rethrow_exception(std::exchange(first_error_, nullptr));
}

Task<> all_of(std::vector<Task<>> tasks) {
  TaskGroup group;
  for (Task<>& task : tasks) co_await group.start(std::move(task));
  co_await group.join();
}

}  // namespace tracemill
