#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#include "tracemill/models/http.h"

namespace tracemill {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using End = HttpResponse::End;

// A server that answers a request with the request's own text. A body must end in a blank line.
class CurlHttpTest : public testing::Test {
 protected:
  void SetUp() override { co_spawn(loop, accept(), asio::detached); }

  HttpResponse send(const HttpRequest& request) {
    HttpResponse response;
    run_until_done(loop, fetch(request, response));
    return response;
  }

  Task<> fetch(HttpRequest request, HttpResponse& response) {
    request.url = fmt::format("http://127.0.0.1:{}/", door.local_endpoint().port());
    response = co_await http->send(request);
  }

  Loop loop;
  tcp::acceptor door{loop, {asio::ip::address_v4::loopback(), 0}};
  std::unique_ptr<Http> http = make_curl_http(loop);
  std::function<bool()> should_answer = [] { return true; };
  std::function<bool()> should_close = [] { return false; };
  int connections = 0;

 private:
  Task<> accept() {
    for (;; ++connections) {
      tcp::socket socket = co_await door.async_accept(asio::use_awaitable);
      co_spawn(loop, serve(std::move(socket)), asio::detached);
    }
  }

  Task<> serve(tcp::socket socket) const {
    for (std::string text;; text.clear()) {
      co_await async_read_until(socket, asio::dynamic_buffer(text), "\r\n\r\n",
                                asio::use_awaitable);
      if (text.starts_with("POST")) {
        co_await async_read_until(socket, asio::dynamic_buffer(text), "\n\n", asio::use_awaitable);
      }
      if (should_close()) co_return;
      if (!should_answer()) continue;
      const std::string reply =
          fmt::format("HTTP/1.1 200 OK\r\nX-Tracemill-Simulated: 1\r\nContent-Length: {}\r\n\r\n{}",
                      text.size(), text);
      co_await async_write(socket, asio::buffer(reply), asio::use_awaitable);
    }
  }
};

TEST_F(CurlHttpTest, ARequestLeavesNothingBehindForTheNext) {
  const Credentials credentials{.api_key = "secret"};
  const std::string first = send({.body = "{}\n\n", .credentials = &credentials}).body;
  EXPECT_THAT(first, AllOf(StartsWith("POST"), HasSubstr("Bearer secret")));

  const std::string second = send({}).body;
  EXPECT_THAT(second, AllOf(StartsWith("GET"), Not(HasSubstr("secret")), Not(HasSubstr("{}"))));
  EXPECT_EQ(connections, 1);
}

TEST_F(CurlHttpTest, ATimeoutShowsNothingOfTheReplyBeforeIt) {
  EXPECT_TRUE(send({.timeout_s = 600}).simulated);
  should_answer = [] { return false; };
  const HttpResponse silence = send({.timeout_s = 0.05});
  EXPECT_EQ(silence.end, End::broken);
  EXPECT_EQ(silence.status, 0);
  EXPECT_EQ(silence.body, "");
  EXPECT_FALSE(silence.simulated);
}

TEST_F(CurlHttpTest, TheRequestAfterAHangUpIsAnswered) {
  std::stop_source stop;
  should_answer = [&] { return !stop.request_stop(); };
  EXPECT_EQ(send({.hang_up = stop.get_token()}).end, End::hung_up);
  EXPECT_EQ(send({.hang_up = stop.get_token()}).end, End::hung_up);
  EXPECT_EQ(send({}).status, 200);
}

TEST_F(CurlHttpTest, AConnectionThatTheServerHadGivenUpIsNoFaultHoweverOften) {
  should_close = [seen = 0]() mutable { return ++seen % 2 == 0; };
  for (int request = 0; request < 20; ++request) ASSERT_EQ(send({}).status, 200) << request;
}

TEST_F(CurlHttpTest, ManyRequestsAtOnceGetTheirOwnRepliesAndKeepTheirConnections) {
  std::array<HttpResponse, 100> responses;
  for (int round = 0; round < 3; ++round) {
    std::vector<Task<>> fetches;
    fetches.reserve(responses.size());
    for (std::size_t i = 0; i < responses.size(); ++i) {
      fetches.push_back(fetch({.body = fmt::format("[{},{}]\n\n", round, i)}, responses[i]));
    }
    run_until_done(loop, all_of(std::move(fetches)));
    for (std::size_t i = 0; i < responses.size(); ++i) {
      EXPECT_THAT(responses[i].body, HasSubstr(fmt::format("[{},{}]", round, i)));
    }
  }
  EXPECT_LT(connections, 2 * responses.size());
}

}  // namespace
}  // namespace tracemill
