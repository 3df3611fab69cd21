#include <sys/wait.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/scratch.h"
#include "tracemill/core/files.h"
#include "tracemill/store/access.h"

namespace tracemill {
namespace {

namespace fs = std::filesystem;

constexpr LeaseTiming hasty{.beat_s = 0.01, .expiry_s = 0.05};
// A test that waited this out would never end.
constexpr LeaseTiming patient{.beat_s = 0.01, .expiry_s = 1e6};
constexpr std::string_view elsewhere = "gpu7 12 another-boot 345 ";

TEST(Lease, ASecondWriterIsRefusedUntilTheFirstLetsGo) {
  const Scratch scratch;
  Lease first(scratch.path());
  EXPECT_THAT([&] { const Lease second(scratch.path()); },
              fails_with(ExitStatus::bad_input, "process " + std::to_string(::getpid())));
  first.renew();
  first.release();
  EXPECT_EQ(Lease::live_owner(scratch.path(), patient), std::nullopt);
  EXPECT_NO_THROW(Lease(scratch.path(), patient));
}

TEST(Lease, ADeadOwnerOnThisHostCostsNoWait) {
  const Scratch scratch;
  const pid_t child = ::fork();
  if (child == 0) {
    const Lease abandoned(scratch.path());
    std::_Exit(0);
  }
  siginfo_t ended{};
  ASSERT_EQ(::waitid(P_PID, child, &ended, WEXITED | WNOWAIT), 0);  // Not even reaped yet.
  ASSERT_TRUE(fs::exists(scratch.path() / "lease"));
  EXPECT_NO_THROW(Lease(scratch.path(), patient).renew());
  ::waitpid(child, nullptr, 0);
}

TEST(Lease, ASilentOwnerElsewhereOrATornFileExpires) {
  for (const std::string_view line : {elsewhere, std::string_view()}) {
    const Scratch scratch;
    scratch.write("lease", line);
    EXPECT_EQ(Lease::live_owner(scratch.path(), hasty), std::nullopt);
    EXPECT_NO_THROW(Lease(scratch.path(), hasty).renew());
  }
}

TEST(Lease, ABeatingOwnerElsewhereKeepsIt) {
  const Scratch scratch;
  const fs::path file = scratch.write("lease", elsewhere);
  const std::jthread heart([&](const std::stop_token& stop) {
    for (int beat = 0; !stop.stop_requested(); ++beat) {
      std::fstream(file) << elsewhere << beat << '\n';
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  EXPECT_THAT([&] { const Lease ours(scratch.path(), patient); },
              fails_with(ExitStatus::bad_input, "process 12 on gpu7"));
}

TEST(Lease, AWriterThatStalledFindsItLostAndLeavesItBe) {
  const Scratch scratch;
  Lease lease(scratch.path(), {.expiry_s = 0});
  const fs::path file = scratch.write("lease", elsewhere);
  EXPECT_THAT([&] { lease.confirm(); }, fails_with(ExitStatus::failure, "process 12 on gpu7"));
  EXPECT_TRUE(lease.is_lost());
  lease.release();
  EXPECT_EQ(read_file(file, "lease"), elsewhere);
}

TEST(Snapshot, StandsStillBesideAWriterAndLeavesNothingBehind) {
  const Scratch scratch;
  const fs::path run = scratch.path() / "new/run";
  const std::vector<Query> rows(2);
  {
    Ownership owner(run);
    EXPECT_THAT([&] { const Ownership second(run); },
                fails_with(ExitStatus::bad_input, "one job at a time"));
    owner.store().put_rows(0, rows, false);
    const Snapshot snapshot(run);
    owner.store().put_rows(2, rows, true);
    EXPECT_EQ(snapshot.store().extent().rows, 2);
    EXPECT_EQ(Snapshot(run).store().extent().rows, 4);
  }
  EXPECT_EQ(Snapshot(run).store().extent().rows, 4);
  EXPECT_TRUE(fs::is_empty(store_folder(run) / "readers"));
}

TEST(Snapshot, RefusesAFolderThatIsNoRun) {
  const Scratch scratch;
  EXPECT_THAT([&] { const Snapshot snapshot(scratch.path()); },
              fails_with(ExitStatus::bad_input, "not a run directory"));
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

}  // namespace
}  // namespace tracemill
