#include "tracemill/core/files.h"

#include "support/errors.h"
#include "support/scratch.h"

namespace tracemill {
namespace {

TEST(ReadFile, NamesWhatItCannotRead) {
  const Scratch scratch;
  EXPECT_THAT([&] { read_file(scratch.path() / "a.yml", "recipe"); },
              fails_with(ExitStatus::bad_input, "the recipe", "a.yml", "No such file"));
  EXPECT_THAT([&] { read_file(scratch.path(), "recipe"); },
              fails_with(ExitStatus::bad_input, "directory"));
  std::filesystem::resize_file(scratch.write("corpus.jsonl", ""), 1 << 30);
  EXPECT_THAT([&] { read_file(scratch.path() / "corpus.jsonl", "recipe"); },
              fails_with(ExitStatus::bad_input, "larger than 16 MB"));
}

TEST(PendingFile, ClearsAwayWhatAKilledCommandLeft) {
  const Scratch scratch;
  const auto left = scratch.write(".out.h5.0badf00d.part", "");
  const auto of_another_output = scratch.write(".other.h5.0badf00d.part", "");
  const auto being_written = scratch.write(".out.h5.12345678.part", "");
  const auto yesterday = std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
  for (const auto& path : {left, of_another_output}) last_write_time(path, yesterday);
  replace_file(scratch.path() / "out.h5", "");
  EXPECT_FALSE(exists(left));
  EXPECT_TRUE(exists(of_another_output));
  EXPECT_TRUE(exists(being_written));
}

TEST(PendingFile, AppearsWholeOrNotAtAll) {
  const Scratch scratch;
  const auto path = scratch.write("out", "old");
  PendingFile(path).write("abandoned");
  EXPECT_EQ(read_file(path, "output"), "old");
  const std::string large(200'000, 'n');
  replace_file(path, large);
  EXPECT_EQ(read_file(path, "output"), large);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  EXPECT_THAT([&] { replace_file(scratch.path() / "absent/out", ""); },
              fails_with(ExitStatus::failure, "cannot write", "absent/out"));
}

}  // namespace
}  // namespace tracemill
