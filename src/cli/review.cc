#include "tracemill/assess/review.h"

#include "tracemill/cli/commands.h"
#include "tracemill/store/access.h"

namespace tracemill {

ExitStatus review_command(Arguments& arguments) {
  std::filesystem::path directory;
  std::filesystem::path sheet;
  std::optional<std::uint64_t> size;
  std::optional<std::uint64_t> seed;
  arguments.operand("DIR", into(directory));
  arguments.required("to FILE", "a new .csv file", into(sheet));
  arguments.option("sample N", "how many traces (default: 50)", into(size));
  arguments.option("seed N", "draws another sample (default: 1)", into(seed));
  arguments.parse();

  const std::size_t count =
      write_review_sheet(Snapshot(directory).store(), sheet, size.value_or(50), seed.value_or(1));
  fmt::print(
      "{0} holds {1} traces. Fill in its `label` column, save it as CSV, and run\n  tracemill "
      "calibrate {2} --review {0} --out DIR\n",
      sheet.string(), count, directory.string());
  return ExitStatus::finished;
}

}  // namespace tracemill
