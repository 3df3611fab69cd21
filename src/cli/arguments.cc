#include "tracemill/cli/arguments.h"

#include <boost/program_options.hpp>
#include <cmath>
#include <regex>
#include <sstream>

#include "tracemill/core/error.h"
#include "tracemill/core/number.h"
#include "tracemill/text/spelling.h"

namespace tracemill {
namespace {

namespace po = boost::program_options;

std::optional<double> seconds_in(const std::string& text) {
  std::smatch parts;
  const auto part = [&](std::size_t index) {
    return parse_number<double>(parts.str(index)).value_or(0);
  };
  if (std::regex_match(text, parts, std::regex(R"((?:(\d+)-)?(\d+):(\d\d):(\d\d))"))) {
    return ((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4);
  }
  if (!std::regex_match(text, parts, std::regex(R"((\d+(?:\.\d+)?)([smhd]))"))) return std::nullopt;
  const std::map<std::string, double> units{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  return part(1) * units.at(parts.str(2));
}

}  // namespace

void Arguments::operand(std::string placeholder, Take take) {
  operands_.push_back({.placeholder = std::move(placeholder), .take = std::move(take)});
}

void Arguments::option(const std::string& form, std::string help, Take take) {
  const std::size_t space = form.find(' ');
  options_.push_back({form.substr(0, space),
                      space == std::string::npos ? "" : form.substr(space + 1), std::move(help),
                      std::move(take)});
}

void Arguments::required(const std::string& form, std::string help, Take take) {
  option(form, std::move(help), std::move(take));
  options_.back().is_required = true;
}

void Arguments::flag(const std::string& name, std::string help, bool& into) {
  option(name, std::move(help), [&into](const std::string&) { into = true; });
}

void Arguments::overrides(std::string help, std::vector<std::string>& into) {
  option("set KEY=VALUE", std::move(help),
         [&into](const std::string& word) { into.push_back(word); });
  options_.back().repeats = true;
}

std::string Arguments::usage() const {
  std::string line = "tracemill " + command_;
  for (const Option& operand : operands_) line += ' ' + operand.placeholder;
  for (const Option& option : options_) {
    if (option.is_required) line += fmt::format(" --{} {}", option.name, option.placeholder);
  }
  return line + " [OPTION]...";
}

void Arguments::parse() {
  po::options_description described("Options", 100);
  std::vector<std::string_view> names;
  for (const Option& option : options_) {
    auto* value = po::value<std::vector<std::string>>()->value_name(option.placeholder);
    if (option.placeholder.empty()) value->zero_tokens();
    described.add_options()(option.name.c_str(), value, option.help.c_str());
    names.push_back(option.name);
  }
  described.add_options()("help,h", "show this");
  names.emplace_back("help");

  std::map<std::string, std::vector<std::string>> given;  // Operands are under "".
  try {
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    for (const po::option& word :
         po::command_line_parser(words_).options(described).style(style).run().options) {
      given[word.string_key].push_back(word.value.empty() ? "" : word.value.front());
    }
  } catch (const po::unknown_option& error) {
    const std::string word = error.get_option_name();
    throw bad_input("`{}` has no option {}; the nearest is --{}", command_, word,
                    nearest(word, names));
  } catch (const po::error& error) {
    throw bad_input("{}. Usage: {}", error.what(), usage());
  }
  if (given.contains("help")) {
    std::ostringstream help;
    help << "Usage: " << usage() << "\n\n" << summary_ << "\n\n" << described;
    throw HelpWanted(help.str());
  }

  const std::vector<std::string>& operands = given[""];
  if (operands.size() != operands_.size()) {
    const bool lacks = operands.size() < operands_.size();
    throw bad_input("{} is {}. Usage: {}",
                    lacks ? operands_[operands.size()].placeholder : '`' + operands.back() + '`',
                    lacks ? "missing" : "one argument too many", usage());
  }
  for (std::size_t i = 0; i < operands.size(); ++i) take(operands_[i], {operands[i]});
  for (const Option& option : options_) take(option, given[option.name]);
}

void Arguments::take(const Option& option, const std::vector<std::string>& values) const {
  const std::string name = option.name.empty() ? option.placeholder : "--" + option.name;
  if (values.empty() && option.is_required)
    throw bad_input("{} is missing. Usage: {}", name, usage());
  if (values.size() > 1 && !option.repeats) throw bad_input("{} is given twice", name);
  for (const std::string& value : values) {
    try {
      option.take(value);
    } catch (const Error& error) {
      throw bad_input("{} {}, not `{}`", name, error.what(), value);
    }
  }
}

Arguments::Take into(std::string& text) {
  return [&text](const std::string& word) { text = word; };
}

Arguments::Take into(std::filesystem::path& path) {
  return [&path](const std::string& word) {
    if (word.empty()) throw bad_input("must be a path");
    path = word;
  };
}

Arguments::Take into(std::optional<std::uint64_t>& count) {
  return [&count](const std::string& word) {
    count = parse_number<std::uint64_t>(word);
    if (count.value_or(0) == 0) throw bad_input("must be a whole number from 1");
  };
}

Arguments::Take into(std::optional<double>& number) {
  return [&number](const std::string& word) {
    number = parse_number<double>(word);
    if (!number || !std::isfinite(*number)) throw bad_input("must be a number");
  };
}

Arguments::Take into_duration(std::optional<double>& seconds) {
  return [&seconds](const std::string& word) {
    constexpr std::size_t longest = 32;  // std::regex recurses once a character.
    if (word.size() <= longest) seconds = seconds_in(word);
    if (seconds.value_or(0) <= 0)
      throw bad_input("must be a time such as 90s, 30m, 12h or 1-12:00:00");
  };
}

}  // namespace tracemill
