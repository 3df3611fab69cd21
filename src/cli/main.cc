#include <algorithm>
#include <csignal>
#include <cstdio>

#include "tracemill/cli/commands.h"
#include "tracemill/cluster/console.h"
#include "tracemill/cluster/launcher.h"
#include "tracemill/text/spelling.h"

namespace tracemill {
namespace {

std::string overview() {
  std::string text =
      "Usage: tracemill COMMAND [ARGUMENT]...\n\n"
      "Turns a question-and-answer corpus into a verified reasoning dataset.\n\n";
  for (const Command& command : commands()) {
    text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  }
  return text +
         "\n`tracemill COMMAND --help` lists a command's options; --version prints the version.\n"
         "Exit status: 0 finished, 2 bad usage or input, 69 a model stayed unreachable,\n"
         "75 stopped on a signal or time limit, 1 anything else. 69 and 75 are resumable.\n";
}

const Command& find_command(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw bad_input("there is no command `{}`; the nearest is `{}`", name, nearest(name, names));
}

ExitStatus run_words(const std::vector<std::string>& words, bool is_first_rank) {
  if (words.empty()) throw bad_input("a command is missing.\n\n{}", overview());
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") throw HelpWanted(overview());
  if (name == "--version") throw HelpWanted("tracemill " TRACEMILL_VERSION "\n");
  const Command& command = find_command(name);
  if (!is_first_rank && !command.uses_every_rank) return ExitStatus::finished;
  Arguments arguments(name, std::string(command.summary), {words.begin() + 1, words.end()});
  return command.run(arguments);
}

// Every rank has the same words and so the same complaint. Only the first speaks, and only it
// fails: a launcher that saw another fail could kill it before it has spoken.
ExitStatus run_and_report(const std::vector<std::string>& words) {
  const bool is_first_rank = read_launch().rank == 0;
  try {
    return run_words(words, is_first_rank);
  } catch (const HelpWanted& help) {
    if (is_first_rank) std::fputs(help.text.c_str(), stdout);
    return ExitStatus::finished;
  } catch (const std::exception& error) {
    if (!is_first_rank && status_of(error) == ExitStatus::bad_input) return ExitStatus::finished;
    complain(error.what());
    return status_of(error);
  }
}

}  // namespace
}  // namespace tracemill

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write past a size limit then fails as on a full disk.
  return static_cast<int>(tracemill::run_and_report({argv + 1, argv + argc}));
}
