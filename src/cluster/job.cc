#include "tracemill/cluster/job.h"

#include <boost/asio/io_context.hpp>

#include "tracemill/cluster/lead.h"
#include "tracemill/cluster/signals.h"
#include "tracemill/cluster/worker.h"

namespace tracemill {
namespace {

Task<> work_then_close(Post& post, Http& http) {
  co_await work(post, http);
  post.close();
}

}  // namespace

ExitStatus run_job(const Job& job) {
  catch_signals();
  World world(read_launch());
  Loop loop(1);
  const std::unique_ptr<Http> http = make_curl_http(loop);
  Post post(world);
  std::optional<Lead> lead;
  std::vector<Task<>> tasks;
  tasks.push_back(post.deliver());
  tasks.push_back(work_then_close(post, *http));
  if (world.rank() == 0) tasks.push_back(lead.emplace(job, world, post, *http).run());
  run_until_done(loop, all_of(std::move(tasks)));

  const ExitStatus status = lead ? lead->exit_status() : ExitStatus::finished;
  if (lead && lead->must_hurry()) {
    world.leave();
    lead->release_lease();
    std::_Exit(static_cast<int>(status));
  }
  lead.reset();
  world.leave();
  return status;
}

}  // namespace tracemill
