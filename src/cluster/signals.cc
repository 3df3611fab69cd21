#include "tracemill/cluster/signals.h"

#include <atomic>
#include <csignal>

namespace tracemill {
namespace {

std::atomic<bool> wants_drain = false;
std::atomic<bool> wants_exit = false;

void note(int signal) { (signal == SIGUSR1 ? wants_drain : wants_exit) = true; }

}  // namespace

void catch_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) std::signal(signal, note);
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  std::signal(SIGPIPE, SIG_IGN);  // A log that nobody reads any more must not end the job.
}

Halt signalled() {
  if (wants_exit) return Halt::now;
  return wants_drain ? Halt::drain : Halt::none;
}

}  // namespace tracemill
