#pragma once

#include <span>
#include <string_view>

#include "tracemill/cli/arguments.h"
#include "tracemill/core/error.h"

namespace tracemill {

struct Command {
  std::string_view name;
  std::string_view summary;
  ExitStatus (*run)(Arguments& arguments);
  bool uses_every_rank = false;  // Under a launcher, the others run on rank 0 alone.
};

// In the order that --help lists them.
std::span<const Command> commands();

ExitStatus run_command(Arguments& arguments);
ExitStatus check_command(Arguments& arguments);
ExitStatus status_command(Arguments& arguments);
ExitStatus reduce_command(Arguments& arguments);
ExitStatus export_command(Arguments& arguments);
ExitStatus report_command(Arguments& arguments);
ExitStatus show_command(Arguments& arguments);
ExitStatus plan_command(Arguments& arguments);
ExitStatus rate_command(Arguments& arguments);
ExitStatus calibrate_command(Arguments& arguments);
ExitStatus review_command(Arguments& arguments);

}  // namespace tracemill
