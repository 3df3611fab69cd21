#include <array>

#include "characters.h"
#include "phrases.h"
#include "tracemill/text/flags.h"

namespace tracemill {
namespace {

using namespace characters;
using namespace phrases;

constexpr std::size_t context_bytes = 48;

// Judges one occurrence of a keyword by the text on either side.
using Test = bool (*)(std::string_view before, std::string_view after);

bool any_occurrence(std::string_view text, std::string_view keyword, Test test) {
  for (auto at = find_bytes(text, keyword); at != std::string_view::npos;
       at = find_bytes(text, keyword, at + keyword.size())) {
    const std::string_view after = text.substr(at + keyword.size(), context_bytes);
    if (test(window_before(text, at, context_bytes), after)) return true;
  }
  return false;
}

// "……里没有提到": reports what a text says, where "……里应该提到" would plan one.
bool reports_contents_zh(std::string_view after) {
  take_front(after, {"里面", "里", "中", "部分"});
  if (begins_with(after, {"没有提", "没提", "未提", "没有，"})) return true;
  while (take_front(after, {"还", "也", "只", "并", "都", "最后", "确实", "明确", "没有", "未"})) {
  }
  if (take_front(after, {"已经"}) && begins_with(after, {"给", "说", "涵盖", "包", "概括", "用"})) {
    return true;
  }
  return begins_with(after,
                     {"提到", "提及", "说的", "说是", "指出", "写的", "写着", "列出", "强调"});
}

bool cites_answer_zh(std::string_view before, std::string_view after) {
  if (begins_with(after, {"选项"})) return false;
  if (take_back(before, {"提供的", "给出的", "给的", "给定的", "所给", "已有的", "提到的"})) {
    return !ends_with(before, {"我", "我们", "我所", "刚才", "上面", "前面", "要"});
  }
  if (ends_with(before, {"我的", "在", "确保"})) return false;
  return ends_with(before, {"参考", "用户", "原", "问题中的", "题目中的", "根据", "按照", "依据",
                            "遵循", "根据之前的", "已经给出", "已经给出了"}) ||
         reports_contents_zh(after) ||
         begins_with(after, {"中的描述", "里的描述", "中的例子", "里的例子", "中的信息"});
}

bool cites_material_zh(std::string_view before, std::string_view after) {
  if (!take_front(after, {"资料", "材料", "文本", "文档", "内容", "信息", "回答", "解答"}))
    return false;
  return ends_with(before, {"根据", "提供的", "给出的", "给定的"}) || reports_contents_zh(after);
}

bool cites_text_zh(std::string_view before, std::string_view after) {
  if (ends_with(before, {"提供的", "给出的", "给定的"}))
    return begins_with(after, {"本", "档", "章"});
  return take_back(before, {"原"}) && (ends_with(before, {"根据"}) || reports_contents_zh(after));
}

// A guess at what an examiner wants claims no sight of it.
bool is_guess(std::string_view before) {
  before = before.substr(before.find_last_of(".?!\n") + 1);
  return mentions(before, {"maybe", "perhaps", "if", "whether", "unless", "no", "without"});
}

bool reports_contents_en(std::string_view after) {
  take_front(after, {"also", "already", "only"});
  return begins_with(
      after, {"says", "states", "mentions", "lists", "doesn't mention", "does not mention"});
}

bool cites_answer_en(std::string_view before, std::string_view after) {
  if (!take_back(before, {"a"})) return false;  // The keyword leaves it out, to match either case.
  if (after.starts_with('s') ||
      begins_with(after, {"choice", "choices", "option", "options", "format"})) {
    return false;
  }
  const bool is_key = take_front(after, {"key"});
  const bool cites =
      ends_with(before, {"reference", "provided", "the given", "supplied", "user's", "user’s",
                         "ground truth", "ground-truth", "according to the", "user gave the",
                         "user provided the"}) ||
      (ends_with(before, {"the"}) &&
       (reports_contents_en(after) || (is_key && begins_with(after, {"gives", "has"})) ||
        begins_with(after,
                    {"provided", "the user gave", "the user provided", "you gave", "you provided",
                     "i was given", "given by the user", "given says", "given is"})));
  return cites && !is_guess(before);
}

bool cites_material_en(std::string_view before, std::string_view after) {
  if (after.starts_with('d') || after.starts_with('s')) return false;
  const bool names_text = take_front(after, {"text", "material", "solution", "passage"});
  const bool is_other_noun = !names_text && is_letter(character_at(without_leading(after), 0).code);
  const bool cites =
      (ends_with(before, {"the"}) && reports_contents_en(after)) ||
      (!is_other_noun && ends_with(before, {"according to the", "provided", "the given"}));
  return cites && !is_guess(before);
}

struct Rule {
  std::string_view keyword;
  Test test;
};

constexpr std::array<Rule, 5> citations = {{
    {"答案", cites_answer_zh},
    {"参考", cites_material_zh},
    {"文", cites_text_zh},
    {"nswer", cites_answer_en},
    {"reference", cites_material_en},
}};

// "答案是B，为什么？" gives one. "正确答案是（ ）" and a closing "Answer:" ask for one.
bool gives_answer(std::string_view before, std::string_view after) {
  if (ends_with(before, {"参考", "我的", "这个", "以下", "下面的", "给出的", "给的", "my a",
                         "this a", "following a", "reference a", "given a", "provided a", "s a"})) {
    return true;
  }
  if (!take_front(after, {"是", "为", "选", "is", "was", ":", "："})) return false;
  take_front(after, {":", "："});
  const char32_t next = character_at(after, skip_space(after, 0)).code;
  return (is_alphanumeric(next) || is_han(next)) && !after.starts_with('\n') &&
         !begins_with(after, {"什么", "哪", "多少", "项", "what", "which", "correct", "best"});
}

bool supplies_a_source(std::string_view question) {
  return any_occurrence(question, "答案", gives_answer) ||
         any_occurrence(question, "nswer", gives_answer) ||
         mentions(question,
                  {"参考资料", "参考材料", "原文", "阅读", "以下材料", "以下文", "下文",
                   "following text", "following passage", "reference:", "reference text"});
}

}  // namespace

bool cites_reference(std::string_view question, std::string_view reasoning,
                     std::string_view answer) {
  for (const auto& [keyword, test] : citations) {
    if (any_occurrence(reasoning, keyword, test) || any_occurrence(answer, keyword, test)) {
      return !supplies_a_source(question);
    }
  }
  return false;
}

}  // namespace tracemill
