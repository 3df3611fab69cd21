#include "simulator/prose.h"

#include <fmt/core.h>

#include <vector>

#include "simulator/tokens.h"

namespace tracemill::sim {
namespace {

// In a clause, @ stands for an invented name and # for a number.
struct Language {
  std::vector<std::string_view> openers, clauses, links, syllables;
  std::string_view stop, gap;
};

const Language& language(bool chinese) {
  static const Language en{
      .openers = {"Suppose ", "Now ", "Wait, ", "In this mock, ", "Next, ", "Perhaps ", "Then ",
                  "Note that ", "Recall that ", "Clearly ", "Even so, ", "As simulated, "},
      .clauses = {"the mock @ level is #", "a dose of # @ lowers @", "@ peaks on day # of @",
                  "simulated @ exceeds #", "# units of @ offset @", "the @ test shows # points",
                  "@ rules out type # @", "toy @ lasts # hours", "@ falls by # after @",
                  "# of the @ cases need @", "pretend @ binds # @ sites", "@ stays under # with @"},
      .links = {", so ", ", but ", ", and ", " because ", " while ", " unless ", " if ", ", yet "},
      .syllables = {"ba",  "cor", "da",  "fen", "gli", "ka", "lo", "mab", "ne", "pra",
                    "qui", "ro",  "sta", "tin", "ul",  "ve", "xo", "zi",  "mi", "dol"},
      .stop = ".",
      .gap = " "};
  static const Language zh{
      .openers = {"假设", "现在", "等等，", "在模拟中，", "接着，", "也许", "那么", "注意",
                  "回想一下，", "显然", "即便如此，", "按照设定，"},
      .clauses = {"模拟的@水平是#", "#毫克@能降低@", "@在第#天影响@", "虚构的@超过#",
                  "#单位@可抵消@", "@检查得到#分", "@排除了#型@", "假想的@持续#小时",
                  "@在@之后下降#", "有#例@需要@", "@结合#个@位点", "@配合@时低于#"},
      .links = {"，所以", "，但是", "，而且", "，因为", "，同时", "，除非", "，只要", "，然而"},
      .syllables = {"巴", "可", "达", "芬", "格", "卡", "洛", "曼", "奈", "普",
                    "奎", "罗", "司", "汀", "乌", "维", "索", "齐", "米", "多"},
      .stop = "。",
      .gap = ""};
  return chinese ? zh : en;
}

void add_clause(std::string& text, Random& random, const Language& words) {
  for (const char each : random.pick(words.clauses)) {
    if (each == '@') {
      for (int count = 0; count < 3; ++count) text += random.pick(words.syllables);
    } else if (each == '#') {
      text += std::to_string(random.between(2, 999));
    } else {
      text += each;
    }
  }
}

}  // namespace

Marker Marker::draw(Random& random) {
  return {fmt::format("{:010x}", random.next() >> 24), static_cast<int>(random.between(0, 99))};
}

std::optional<Marker> Marker::find(std::string_view text) {
  const std::size_t start = text.find("[sim ");
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start);
  if (text.size() < 19 || text[18] != ']') return std::nullopt;
  return Marker{std::string(text.substr(5, 10)), ((text[16] - '0') * 10) + (text[17] - '0')};
}

std::string Marker::text() const { return fmt::format("[sim {} {:02}]", id, quality); }

std::string sentence(Random& random, bool chinese) {
  const Language& words = language(chinese);
  std::string text(random.pick(words.openers));
  add_clause(text, random, words);
  text += random.pick(words.links);
  add_clause(text, random, words);
  text += words.stop;
  return text;
}

std::string paragraphs(Random& random, bool chinese, std::size_t tokens) {
  std::string text;
  for (std::size_t written = 0; written < tokens;) {
    std::string paragraph = sentence(random, chinese);
    for (auto more = random.between(1, 3); more > 0; --more) {
      paragraph.append(language(chinese).gap).append(sentence(random, chinese));
    }
    written += count_tokens(paragraph) - 1;  // Its last token may merge with the blank line.
    text.append(text.empty() ? "" : "\n\n").append(paragraph);
  }
  return text;
}

}  // namespace tracemill::sim
