#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tracemill {

// Thrown by --help in place of running the command.
struct HelpWanted : std::exception {
  explicit HelpWanted(std::string help) : text(std::move(help)) {}
  std::string text;
};

// A command's words. The command says where each value goes, and then calls parse(). An option's
// `form` is its name and, unless it is a flag, its placeholder: "limit N".
class Arguments {
 public:
  using Take = std::function<void(const std::string&)>;

  Arguments(std::string command, std::string summary, std::vector<std::string> words)
      : command_(std::move(command)), summary_(std::move(summary)), words_(std::move(words)) {}

  // Operands are required, and come in the order declared.
  void operand(std::string placeholder, Take take);
  void required(const std::string& form, std::string help, Take take);
  void option(const std::string& form, std::string help, Take take);
  void flag(const std::string& name, std::string help, bool& into);

  // Adds --set, which may be given many times.
  void overrides(std::string help, std::vector<std::string>& into);

  // Throws bad input, naming the option, or HelpWanted.
  void parse();

 private:
  struct Option {
    std::string name;
    std::string placeholder;
    std::string help;
    Take take;
    bool is_required = false;
    bool repeats = false;
  };

  std::string usage() const;
  void take(const Option& option, const std::vector<std::string>& values) const;

  std::string command_;
  std::string summary_;
  std::vector<std::string> words_;
  std::vector<Option> operands_;
  std::vector<Option> options_;
};

// These throw bad input that completes "--NAME ...".
Arguments::Take into(std::string& text);
Arguments::Take into(std::filesystem::path& path);
Arguments::Take into(std::optional<std::uint64_t>& count);  // 1 or more.
Arguments::Take into(std::optional<double>& number);

// Seconds, from "90s", "30m", "12h", "2d", or Slurm's "HH:MM:SS" and "D-HH:MM:SS".
Arguments::Take into_duration(std::optional<double>& seconds);

}  // namespace tracemill
