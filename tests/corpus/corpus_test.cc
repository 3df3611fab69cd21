#include "corpus_fixture.h"
#include "tracemill/core/digest.h"

namespace tracemill {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string row(std::string_view question, std::string_view answer = "Rest.") {
  return fmt::format(R"({{"question": "{}", "answer": "{}"}})"
                     "\n",
                     question, answer);
}

using Files = CorpusFixture;

TEST_F(Files, GlobsAreSortedAndEachFileIsReadOnce) {
  scratch.write("b.jsonl", row("second") + "\n" + row("third"));
  scratch.write("a.jsonl", row("first"));
  scratch.write("c.jsonl", "");
  const std::string odd = scratch.write("part[1].csv", "question,answer\nzeroth,Rest.\n");
  spec.paths = {odd, scratch.path() / "*.jsonl", scratch.path() / "./a.jsonl"};

  Corpus corpus(spec, screen);
  EXPECT_EQ(corpus.place(), "");
  Words seen;
  while (const std::optional<Query> query = corpus.next()) {
    seen.push_back(fmt::format("{} {} {}", query->source_row, query->question,
                               std::filesystem::path(corpus.place()).filename().string()));
  }
  EXPECT_EQ(seen, (Words{"0 zeroth part[1].csv:2", "1 first a.jsonl:1", "2 second b.jsonl:1",
                         "3 third b.jsonl:3"}));
  EXPECT_FALSE(corpus.next());
}

TEST_F(Files, AWrongPathFailsBeforeAnyRowIsRead) {
  spec.paths = {scratch.write("a.jsonl", row("first")), scratch.path() / "gone.jsonl"};
  EXPECT_THROW(Corpus(spec, screen), Error);
  EXPECT_EQ(refusal(), "corpus.path: cannot read gone.jsonl: No such file or directory");
  spec.paths = {scratch.path() / "*.csv"};
  EXPECT_EQ(refusal(), "corpus.path: no file matches *.csv");
  spec.paths = {scratch.path()};
  EXPECT_THAT(refusal(), HasSubstr("is a folder"));
}

TEST_F(Files, ACorpusWithoutRowsIsRefused) {
  EXPECT_EQ(refusal("a.jsonl", "\n"), "corpus.path: there are no rows in a.jsonl");
  EXPECT_EQ(refusal("a.csv", "question,answer\n"), "corpus.path: there are no rows in a.csv");
}

TEST_F(Files, ShareReadFollowsTheBytes) {
  spec.paths = {scratch.write("a.jsonl", row("aa")),
                scratch.write("b.jsonl", row("bb") + row("cc") + row("dd"))};
  Corpus corpus(spec, screen);
  EXPECT_EQ(corpus.share_read(), 0);
  for (const double share : {0.25, 0.5, 0.75, 1.0, 1.0}) {
    corpus.next();
    EXPECT_NEAR(corpus.share_read(), share, 0.01);
  }
}

TEST_F(Files, AnIdIsTheRowsOwnOrMadeFromTheQuestion) {
  const std::string made = fmt::format("{:016x}", digest_of("Why?").high);
  const Pairs cases{{"17", "17"},
                    {"17.0", "17"},
                    {R"(" q-1 ")", "q-1"},
                    {"null", made},
                    {'"' + std::string(max_id_bytes + 1, 'x') + '"', made}};
  for (const auto& [written, id] : cases) {
    EXPECT_EQ(
        read("a.jsonl", R"({"question": "Why?", "answer": "So.", "id": )" + written + "}")[0].id,
        id);
  }
  spec.id = "key";
  EXPECT_EQ(read("a.csv", "id,key,question,answer\n1,k7,Why?,So.")[0].id, "k7");
}

TEST_F(Files, FieldsAreCarriedAsText) {
  spec.carry = {"ward", "score", "tags"};
  const auto queries = read("a.jsonl", R"({"question": "Why?", "answer": "So."}
      {"question": "How?", "answer": "So.", "Ward": "儿科", "score": 4.5, "tags": ["a", 1]})");
  using Carried = std::map<std::string, std::string>;
  EXPECT_EQ(queries.at(0).carried, (Carried{{"ward", ""}, {"score", ""}, {"tags", ""}}));
  EXPECT_EQ(queries.at(1).carried,
            (Carried{{"ward", "儿科"}, {"score", "4.5"}, {"tags", R"(["a",1])"}}));
}

using Screening = CorpusFixture;

TEST_F(Screening, RowsWithoutUsableTextAreSetAside) {
  EXPECT_EQ(statuses("a.jsonl", R"({"question": "Is the first row special?"}
      {"question": null, "answer": "No."}
      {"question": " ？？ ", "answer": "No."}
      {}
      {"question": "One?", "answer": "\u3000"}
      {"question": "Two?", "answer": "https://example.org/问答/1 www.example.org"}
      {"question": "Three?", "answer": "<think>Never finished"}
      {"question": "Four?", "answer": "https://example.org has the leaflet."}
      {"question": "Five?", "answer": "www.example.org上有说明书"})"),
            (Words{"no_reference", "no_question", "no_question", "no_question", "no_reference",
                   "no_reference", "no_reference", "ok", "ok"}));
}

TEST_F(Screening, OnlyAUsableRowClaimsItsQuestion) {
  EXPECT_EQ(statuses("a.jsonl", row("Is BP high?", "http://example.org/1") + row("Is BP high?") +
                                    row("is  ＢＰ high") + row("Take 1.5 g?") + row("Take 15 g?")),
            (Words{"no_reference", "ok", "duplicate", "ok", "ok"}));
}

TEST_F(Screening, RepeatsAreFoundAcrossFiles) {
  spec.paths = {scratch.write("a.jsonl", row("头疼，怎么办？")),
                scratch.write("b.csv", "question,answer\n头疼怎么办,休息")};
  EXPECT_EQ(read_all().at(1).status, QueryStatus::duplicate);
}

TEST_F(Screening, OneFinalEllipsisMeansCutShort) {
  EXPECT_EQ(statuses("a.jsonl", row("孩子咳嗽，吃了...") + row("My knee has…") + row("好担心……") +
                                    row("好着急......") + row("Well... is it bad?")),
            (Words{"cut_short", "cut_short", "ok", "ok", "ok"}));
}

TEST_F(Screening, LengthsAreInCharacters) {
  screen = {.min_question_chars = 3,
            .max_question_chars = 4,
            .min_reference_chars = 2,
            .max_reference_chars = 3};
  EXPECT_EQ(statuses("a.csv",
                     "q,a\n头疼,休息\n头很疼,休息\n头非常疼,多休息\n头真的很疼,休息\n"
                     "腿很疼,歇\n手很疼,好好休息\n"),
            (Words{"too_short", "ok", "ok", "too_long", "too_short", "too_long"}));
}

class Contamination : public CorpusFixture {
 protected:
  void SetUp() override {
    std::string exam = "question\n" + knee + "\n" + tram + "\n服用华法林期间应当定期复查哪项指标\n";
    for (const char* topic :
         {"缺铁性贫血", "带状疱疹", "急性阑尾炎", "甲状腺结节", "过敏性鼻炎", "胆囊息肉"}) {
      exam += preamble + topic + "\n";
    }
    screen.benchmarks = {scratch.write("exam.csv", exam),
                         scratch.write("choice.jsonl", R"({"problem_text": "正确的是",
                             "choices": ["胰岛素能降低血糖", "肝脏分泌胃酸", "红细胞负责凝血"]})")};
  }

  bool is_flagged(const std::string& question) {
    return read("a.jsonl", row(question)).at(0).status == QueryStatus::contaminated;
  }

  const std::string knee =
      "男，43岁，爬山后右膝肿痛两周，下楼时加重，浮髌试验阳性，首先应做哪项检查";
  const std::string tram =
      "A tram leaves the depot with 14 riders and picks up 3 more at each of 6 stops. Half of them "
      "get off at the harbour. How many riders stay on the tram?";
  const std::string preamble = "请根据现行临床指南，从下列各项中选出最恰当的一项处理措施：";
};

TEST_F(Contamination, FindsCopiesRewordingsAndGreetings) {
  EXPECT_TRUE(is_flagged(knee));
  EXPECT_TRUE(is_flagged("医生您好，打扰了！" + knee + "？盼回复，非常感谢。"));
  EXPECT_TRUE(
      is_flagged("男性43岁，爬山后右膝肿痛2周，下楼时加重，浮髌试验阳性，首先该做什么检查"));
  EXPECT_TRUE(is_flagged("请问服用华法林期间应当定期复查哪项指标？谢谢"));
  EXPECT_TRUE(is_flagged("Hello! Please help with my homework. " + tram + " Thank you."));
  EXPECT_TRUE(
      is_flagged("A bus leaves the depot with 14 riders and picks up three more at each of 6 "
                 "stops. Half of them get off at the harbor. How many riders remain on the bus?"));
}

TEST_F(Contamination, SharedPhrasesAreNotOverlap) {
  EXPECT_TRUE(is_flagged(preamble + "带状疱疹"));
  EXPECT_FALSE(is_flagged(preamble + "踝关节扭伤"));
  EXPECT_FALSE(is_flagged("服用他汀类药物期间应当定期复查哪项指标"));
  EXPECT_FALSE(is_flagged("女，20岁，跑步后左脚踝肿痛，首先应做哪项检查"));
  EXPECT_FALSE(is_flagged(
      "A ferry holds 80 riders. Half of them get off at the harbour. What is the fare?"));
}

TEST_F(Contamination, AShortStemCountsOnlyWithItsOptions) {
  EXPECT_TRUE(is_flagged("正确的是 A.胰岛素能降低血糖 B.肝脏分泌胃酸 C.红细胞负责凝血"));
  EXPECT_FALSE(is_flagged("正确的是 A.骨骼储存钙 B.肾脏产生胆汁"));
  EXPECT_FALSE(is_flagged("关于午睡，正确的是"));
}

TEST_F(Contamination, EveryRowOfABenchmarkOverlapsIt) {
  std::string exam = "question,A,B,answer\n";
  for (int i = 0; i < 40; ++i) exam += fmt::format("{}{},休息,手术,A\n", preamble, i);
  screen.benchmarks = {scratch.write("alike.csv", exam)};
  EXPECT_EQ(statuses("a.csv", exam), Words(40, "contaminated"));
}

TEST_F(Contamination, ABenchmarkThatScreensNothingIsRefused) {
  screen.benchmarks = {scratch.write("empty.jsonl", "")};
  EXPECT_EQ(refusal("a.jsonl", row("Why?")), "screen.benchmarks: empty.jsonl has no questions");
  screen.benchmarks = {scratch.write("odd.jsonl", R"({"stem": "Why?"})")};
  EXPECT_THAT(refusal(), StartsWith("odd.jsonl:1: no field of this benchmark"));
}

}  // namespace
}  // namespace tracemill
