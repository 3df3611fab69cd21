#include "tracemill/cluster/side_thread.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace tracemill {
namespace {

Task<> call(const std::function<void()>& work) {
  work();
  co_return;
}

}  // namespace

struct SideThread::Pool {
  boost::asio::thread_pool threads{1};
};

SideThread::SideThread() : pool_(std::make_unique<Pool>()) {}
SideThread::~SideThread() = default;

Task<> SideThread::run(std::function<void()> work) {
  co_await boost::asio::co_spawn(pool_->threads, call(work), boost::asio::use_awaitable);
}

}  // namespace tracemill
