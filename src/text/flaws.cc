#include "tracemill/text/flaws.h"

#include <algorithm>
#include <string>

#include "phrases.h"
#include "tracemill/text/rouge.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

using namespace phrases;

// About a clause, in either language.
constexpr std::size_t echoed_words = 8;
constexpr std::size_t echoed_characters = 14;

// Chinese has no spaces to show that 图 in 心电图 or 上文 in 网上文章 is part of another word.
std::string plainly(std::string_view text) {
  std::string plain = excerpt(text, text.size());
  const auto replace = [&](std::string_view word, std::string_view with) {
    for (std::size_t at = 0; (at = find_bytes(plain, word, at)) != std::string::npos;) {
      plain.replace(at, word.size(), with);
    }
  };
  replace("’", "'");
  for (const std::string_view word : {"电图", "心动图", "声像图", "图书", "图省", "图方便", "文章",
                                      "文献", "表现", "表皮", "表面", "过敏原", "病原", "抗原"}) {
    replace(word, "_");
  }
  return plain;
}

bool contains(std::string_view text, Phrases chinese) {
  return std::ranges::any_of(
      chinese, [&](auto phrase) { return find_bytes(text, phrase) != std::string_view::npos; });
}

// Whether one of `first` is followed at once by one of `second`.
bool has_pair(std::string_view text, Phrases first, Phrases second) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!characters::is_letter(text[at]) || splits_word(text, at)) continue;
    std::string_view rest = text.substr(at);
    if (take_front(rest, first) && begins_with(rest, second)) return true;
  }
  return false;
}

}  // namespace

bool is_refusal(std::string_view text) {
  const std::string plain = plainly(text);
  const bool apologises =
      begins_with(plain, {"sorry", "i'm sorry", "i am sorry", "i apologize", "i apologise", "抱歉",
                          "很抱歉", "非常抱歉", "对不起"});
  return (apologises && !contains(plain, {"?", "？"})) ||
         has_pair(plain, {"as an", "as a"}, {"ai", "language model", "large language model"}) ||
         has_pair(
             plain, {"i cannot", "i can't", "i am unable to", "i'm unable to"},
             {"assist", "help with", "provide", "answer this", "fulfil", "fulfill", "generate"}) ||
         contains(plain, {"作为一个AI", "作为AI", "作为一个人工智能", "作为人工智能", "语言模型",
                          "我无法提供", "我不能提供", "我无法回答", "我不能回答", "我无法协助",
                          "我无法生成", "无法回答该问题", "无法回答这个问题"});
}

bool leans_on_context(std::string_view text) {
  const std::string plain = plainly(text);
  const Phrases things{"text",   "passage", "article", "image", "picture", "photo", "photograph",
                       "figure", "table",   "chart",   "graph", "diagram", "facts"};
  return has_pair(plain, {"reference"}, {"answer"}) ||
         has_pair(plain, things, {"above", "below", "provided", "given", "shown"}) ||
         has_pair(plain, {"the above", "the attached", "the provided", "the given"}, things) ||
         has_pair(plain, {"shown in the", "in this", "according to the", "the following"},
                  {"text", "passage", "image", "picture", "photo", "figure", "table", "diagram"}) ||
         contains(plain,
                  {"如图",     "见图",     "下图",     "上图",       "附图",     "图中",
                   "图片中",   "照片中",   "这张图",   "这张照片",   "见下表",   "如下表",
                   "下表中",   "上表中",   "上文",     "原文",       "上述材料", "以上材料",
                   "根据材料", "上述文本", "上述事实", "给定的事实", "所给事实", "参考答案"});
}

bool echoes_prompt(std::string_view text, std::string_view instructions) {
  const std::string plain = plainly(text);
  if (has_pair(plain, {"rewritten", "evolved", "original", "source", "given", "created"},
               {"question", "prompt"}) ||
      begins_with(plain, {"new question", "here is a new question", "新问题", "新的问题："}) ||
      contains(plain, {"原问题", "原始问题", "改写后的", "<question", "</question", "{{"})) {
    return true;
  }
  const Tokens written = tokens_of(text);
  const Tokens asked = tokens_of(instructions);
  const std::size_t run = language_of(text) == Language::zh ? echoed_characters : echoed_words;
  for (std::size_t at = 0; at + run <= written.size(); ++at) {
    if (!std::ranges::search(asked, std::span(written).subspan(at, run)).empty()) return true;
  }
  return false;
}

}  // namespace tracemill
