#include "support/errors.h"
#include "support/tasks.h"

namespace tracemill {
namespace {

Task<> note_after(int turns, char letter, std::string& log) {
  for (int turn = 0; turn < turns; ++turn) co_await yield();
  log += letter;
  if (letter < 'a') throw failure("{} failed", letter);
}

Task<> note_when_woken(Signal& signal, std::string& log) {
  co_await signal.wait();
  log += 'w';
}

Task<> wake_late(Signal& signal, std::string& log) {
  co_await signal.wait_for(0.005);
  log += 't';
  signal.notify();
}

TEST(Tasks, RunSideBySide) {
  std::string log;
  finish(all_of(note_after(9, 'a', log), note_after(0, 'b', log), note_after(4, 'c', log)));
  EXPECT_EQ(log, "bca");
}

TEST(Tasks, AllFinishBeforeTheFirstErrorIsThrown) {
  std::string log;
  const auto run = [&] {
    finish(all_of(note_after(9, 'a', log), note_after(4, 'B', log), note_after(0, 'C', log)));
  };
  EXPECT_THAT(run, fails_with(ExitStatus::failure, "C failed"));
  EXPECT_EQ(log, "CBa");
}

TEST(Signal, WakesAllWhoStillWaitAndRemembersNothing) {
  Signal signal;
  signal.notify();
  std::string log;
  finish(
      all_of(note_when_woken(signal, log), wake_late(signal, log), note_when_woken(signal, log)));
  EXPECT_EQ(log, "tww");
}

}  // namespace
}  // namespace tracemill
