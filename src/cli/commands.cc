#include "tracemill/cli/commands.h"

#include <array>

namespace tracemill {

std::span<const Command> commands() {
  static constexpr std::array table{
      Command{"run", "Runs a recipe. The same command again resumes or extends the run.",
              run_command, true},
      Command{"check", "Validates a recipe and its corpus, and tries each model.", check_command},
      Command{"status", "Shows a run's progress and its servers' health.", status_command},
      Command{"reduce", "Filters a run again from what is stored, with no server.", reduce_command},
      Command{"export", "Writes a run in the format of a trainer.", export_command},
      Command{"report", "Writes a run's report.html again, also beside a job.", report_command},
      Command{"show", "Shows one query: its traces, their verdicts and their fates.", show_command},
      Command{"plan", "Estimates the whole corpus's cost and yield from a pilot.", plan_command},
      Command{"rate", "Has experts rate each row of a dataset, and keeps the good ones.",
              rate_command, true},
      Command{"calibrate", "Measures a recipe's judges on labelled or planted errors.",
              calibrate_command, true},
      Command{"review", "Writes a sample of a run as a spreadsheet, for you to label.",
              review_command},
  };
  return table;
}

}  // namespace tracemill
