#include "simulator/reply_writer.h"

#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <sstream>

namespace tracemill::sim {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

std::vector<json::value> parse_events(const std::string& stream) {
  std::vector<json::value> events;
  std::istringstream lines(stream);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("data: {")) events.push_back(json::parse(line.substr(6)));
  }
  return events;
}

std::vector<std::string> pieces(const std::string& stream, std::string_view name) {
  std::vector<std::string> found;
  for (const json::value& event : parse_events(stream)) {
    const json::string* piece = field(event.at_pointer("/choices/0/delta"), name).if_string();
    if (piece != nullptr && !piece->empty()) found.emplace_back(*piece);
  }
  return found;
}

class ReplyWriterTest : public testing::Test {
 protected:
  json::value body_at(std::string_view pointer) const {
    return json::parse(ReplyWriter(pool, request, reply).body(0)).at_pointer(pointer);
  }

  PoolSpec pool{.tokens_per_event = 2};
  Request request{.prompt_tokens = 20};
  Reply reply{.reasoning = "先想一想", .content = "Rest a day."};
};

TEST_F(ReplyWriterTest, AnEventWaitsForAllOfItsTokens) {
  ReplyWriter writer(pool, request, reply);
  EXPECT_THAT(pieces(writer.events(1), "reasoning"), IsEmpty());
  EXPECT_THAT(pieces(writer.events(5), "reasoning"), ElementsAre("先想", "一想"));
  EXPECT_THAT(pieces(writer.events(7), "content"), ElementsAre("Rest a d", "ay."));
}

TEST_F(ReplyWriterTest, SplitsALoneClosingTagOverTwoEvents) {
  pool.reasoning = "inline";
  EXPECT_THAT(pieces(ReplyWriter(pool, request, reply).events(7), "content"),
              ElementsAre("先想", "一想", "\n</th", "ink>\n\n", "Rest a d", "ay."));
}

TEST_F(ReplyWriterTest, ATruncatedTraceHasNoAnswerAndNoClosingTag) {
  reply = {.reasoning = "Hmm", .finish = "length"};
  pool.reasoning = "reasoning_content";
  EXPECT_EQ(body_at("/choices/0/message"),
            json::parse(R"({"role": "assistant", "content": null, "reasoning_content": "Hmm"})"));
  pool.reasoning = "tags";
  EXPECT_EQ(body_at("/choices/0/message/content"), "<think>\nHmm");
}

TEST_F(ReplyWriterTest, AStreamEndsWithFinishUsageAndDone) {
  request.stream_usage = true;
  const std::string stream = ReplyWriter(pool, request, reply).last_events(16);
  const std::vector<json::value> events = parse_events(stream);
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0].at_pointer("/choices/0/finish_reason"), "stop");
  EXPECT_EQ(events[1].at("usage"), json::parse(R"({"prompt_tokens": 20, "completion_tokens": 7,
      "total_tokens": 27, "prompt_tokens_details": {"cached_tokens": 16}})"));
  EXPECT_THAT(stream, EndsWith("\n\ndata: [DONE]\n\n"));
}

TEST_F(ReplyWriterTest, EachRewardRouteHasItsOwnShape) {
  reply = {.subject = Subject::reward, .value = 3.25};
  for (const auto& [route, pointer] : {std::pair{Route::classify, "/data/0/probs/0"},
                                       {Route::pooling, "/data/0/data/0"},
                                       {Route::sglang, "/embedding/0"},
                                       {Route::sglang_list, "/0/embedding/0"},
                                       {Route::rerank, "/results/0/relevance_score"}}) {
    request.route = route;
    EXPECT_EQ(body_at(pointer), 3.25) << pointer;
  }
}

TEST_F(ReplyWriterTest, YesAndNoDifferByTheReward) {
  request.logprobs = true;
  reply = {.content = "no", .subject = Subject::reward, .value = -2.5};
  const json::value top = body_at("/choices/0/logprobs/content/0/top_logprobs");
  EXPECT_EQ(top.at_pointer("/0/token"), "no");
  EXPECT_EQ(top.at_pointer("/1/token"), "yes");
  EXPECT_NEAR(top.at_pointer("/1/logprob").as_double() - top.at_pointer("/0/logprob").as_double(),
              -2.5, 1e-12);
}

}  // namespace
}  // namespace tracemill::sim
