#include "simulator/author.h"

#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <set>

#include "simulator/tokens.h"

namespace tracemill::sim {
namespace {

using testing::StartsWith;

const PoolSpec reasoner{.kind = Kind::reasoner};
const PoolSpec chat;
const Request question{.max_tokens = 4000, .key = 7};

TEST(Author, ARepeatedRequestGetsTheSameMarkedTrace) {
  const Reply first = Author({}).reply(reasoner, question);
  EXPECT_EQ(Author({}).reply(reasoner, question).reasoning, first.reasoning);
  EXPECT_EQ(first.finish, "stop");
  EXPECT_THAT(first.reasoning, StartsWith(first.marker->text()));
  EXPECT_EQ(Marker::find("Rate this: " + first.content)->text(), first.marker->text());
}

TEST(Author, OnlyALoopingTraceRepeatsItself) {
  for (const bool loops : {false, true}) {
    const Reply reply = Author({.traces = {.loop_share = loops ? 1.0 : 0.0, .truncated_share = 1}})
                            .reply(reasoner, question);
    const std::string& text = reply.reasoning;
    EXPECT_EQ(reply.finish, "length");
    EXPECT_EQ(reply.content, "");
    EXPECT_EQ(count_tokens(text), 4000);
    EXPECT_EQ(text.find(text.substr(text.size() - 60)) < text.size() - 60, loops);
  }
}

TEST(Author, AnUnrepeatableServerChangesEvenItsRating) {
  Author author({.repeatable = false});
  std::set<std::string> ratings;
  for (int count = 0; count < 3; ++count) {
    ratings.insert(author.reply(chat, {.prompt = "[sim 0123456789 50]", .max_tokens = 8}).content);
  }
  EXPECT_EQ(ratings.size(), 3);
}

TEST(Author, FillsASchemaWithinItsBounds) {
  const Request request{.schema = json::parse(R"({"type": "object", "properties": {
      "key_steps": {"type": "array", "minItems": 2, "items": {"$ref": "#/$defs/step"}},
      "form": {"const": "short"}, "note": {"type": "string", "maxLength": 0}},
      "$defs": {"step": {"type": "integer", "minimum": 8, "maximum": 9}}})"),
                        .max_tokens = 100};
  EXPECT_EQ(Author({}).reply(chat, request).content,
            R"({"key_steps":[8,9],"form":"short","note":""})");
}

}  // namespace
}  // namespace tracemill::sim
