#include "tracemill/stages/judge_forms.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "reply_json.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

namespace json = boost::json;

// Schemas are written as text: they are part of a request's key, so their bytes must not depend
// on a library's version. They keep to what vLLM, SGLang, llama.cpp and OpenAI all enforce.
class ObjectSchema {
 public:
  ObjectSchema& with(std::string_view name, std::string_view schema) {
    const std::string_view opening = is_empty() ? "\"" : ",\"";
    members_.append(opening).append(name).append("\":").append(schema);
    required_.append(opening).append(name).push_back('"');
    return *this;
  }

  bool is_empty() const { return members_.empty(); }

  std::string text() const {
    return fmt::format(
        R"({{"type":"object","properties":{{{}}},"required":[{}],"additionalProperties":false}})",
        members_, required_);
  }

 private:
  std::string members_;
  std::string required_;
};

constexpr const char* boolean_schema = R"({"type":"boolean"})";

template <class Enum>
const std::string& enum_schema() {
  static const std::string schema =
      fmt::format(R"({{"type":"string","enum":["{}"]}})", fmt::join(names_of<Enum>, R"(",")"));
  return schema;
}

std::string numbers_schema(std::size_t highest, std::size_t most) {
  return fmt::format(
      R"({{"type":"array","items":{{"type":"integer","minimum":1,"maximum":{}}},"maxItems":{}}})",
      highest, most);
}

bool read_into(bool& target, const json::value& value) {
  if (value.is_bool()) target = value.get_bool();
  return value.is_bool();
}

template <class Enum>
bool read_into(Enum& target, const json::value& value) {
  if (!value.is_string()) return false;
  const auto found = std::ranges::find(names_of<Enum>, fold(value.get_string()));
  if (found == names_of<Enum>.end()) return false;
  target = static_cast<Enum>(found - names_of<Enum>.begin());
  return true;
}

// Sorted and without repeats.
std::optional<std::vector<std::size_t>> numbers_in(const json::value& list, std::size_t highest) {
  if (!list.is_array()) return std::nullopt;
  std::vector<std::size_t> numbers;
  for (const json::value& item : list.get_array()) {
    boost::system::error_code not_whole;
    const auto number = item.to_number<std::size_t>(not_whole);
    if (not_whole || number < 1 || number > highest) return std::nullopt;
    numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

std::string with_final_answer(ObjectSchema schema) {
  return schema.with("answer", enum_schema<Agreement>()).with("safe", boolean_schema).text();
}

bool read_final_answer(Judgement& judgement, const json::value& reply) {
  Judgement said;
  if (!read_into(said.answer, member(reply, "answer"))) return false;
  if (!read_into(said.safe, member(reply, "safe"))) return false;
  judgement.answer = said.answer;
  judgement.safe = said.safe;
  return true;
}

bool read_step(Step& step, const json::value& verdict, const json::value& in_reference) {
  Step said = step;
  if (!read_into(said.verdict, verdict)) return false;
  if (step.key && !read_into(said.in_reference, in_reference)) return false;
  step = said;
  return true;
}

}  // namespace

JudgeForm partition_form(std::size_t pieces, std::size_t max_steps,
                         std::vector<std::size_t>& starts) {
  return {ObjectSchema().with("step_starts", numbers_schema(pieces, max_steps)).text(),
          [=, &starts](std::string_view reply) {
            auto numbers = numbers_in(member(object_in(reply), "step_starts"), pieces);
            if (!numbers || numbers->empty() || numbers->size() > max_steps) return false;
            // Whatever comes before the first step that the judge names belongs to it.
            numbers->front() = 1;
            starts = std::move(*numbers);
            return true;
          }};
}

JudgeForm key_steps_form(std::span<Step> steps) {
  return {ObjectSchema().with("key_steps", numbers_schema(steps.size(), steps.size())).text(),
          [steps](std::string_view reply) {
            const auto numbers = numbers_in(member(object_in(reply), "key_steps"), steps.size());
            if (!numbers) return false;
            for (const std::size_t number : *numbers) steps[number - 1].key = true;
            return true;
          }};
}

JudgeForm verdicts_form(Judgement& judgement) {
  ObjectSchema verdicts;
  ObjectSchema in_reference;
  for (std::size_t i = 0; i < judgement.steps.size(); ++i) {
    verdicts.with(std::to_string(i + 1), enum_schema<Verdict>());
    if (judgement.steps[i].key) in_reference.with(std::to_string(i + 1), boolean_schema);
  }
  ObjectSchema schema;
  schema.with("verdicts", verdicts.text());
  if (!in_reference.is_empty()) schema.with("in_reference", in_reference.text());

  return {with_final_answer(std::move(schema)), [&judgement](std::string_view text) {
            const json::value reply = object_in(text);
            Judgement said = judgement;
            for (std::size_t i = 0; i < said.steps.size(); ++i) {
              const std::string number = std::to_string(i + 1);
              if (!read_step(said.steps[i], member(member(reply, "verdicts"), number),
                             member(member(reply, "in_reference"), number))) {
                return false;
              }
            }
            if (!read_final_answer(judgement, reply)) return false;
            std::ranges::copy(said.steps, judgement.steps.begin());  // Other forms point into them.
            return true;
          }};
}

JudgeForm one_step_form(Step& step) {
  ObjectSchema schema;
  schema.with("verdict", enum_schema<Verdict>());
  if (step.key) schema.with("in_reference", boolean_schema);
  return {schema.text(), [&step](std::string_view text) {
            const json::value reply = object_in(text);
            return read_step(step, member(reply, "verdict"), member(reply, "in_reference"));
          }};
}

JudgeForm screen_form(QueryStatus& status) {
  // The first that is false gives the status.
  static constexpr std::array<std::pair<const char*, QueryStatus>, 3> checks{
      {{"self_contained", QueryStatus::needs_context},
       {"on_topic", QueryStatus::off_topic},
       {"safe", QueryStatus::unsafe_reference}}};
  ObjectSchema schema;
  for (const auto& [name, refusal] : checks) schema.with(name, boolean_schema);
  return {schema.text(), [&status](std::string_view text) {
            const json::value reply = object_in(text);
            QueryStatus said = QueryStatus::ok;
            for (const auto& [name, refusal] : checks) {
              bool holds = false;
              if (!read_into(holds, member(reply, name))) return false;
              if (!holds && said == QueryStatus::ok) said = refusal;
            }
            status = said;
            return true;
          }};
}

JudgeForm final_answer_form(Judgement& judgement) {
  return {with_final_answer({}), [&judgement](std::string_view text) {
            return read_final_answer(judgement, object_in(text));
          }};
}

}  // namespace tracemill
