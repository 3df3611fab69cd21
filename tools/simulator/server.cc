#include "simulator/server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/json/serialize.hpp>
#include <chrono>
#include <list>

#include "simulator/replica.h"
#include "tracemill/core/error.h"

namespace tracemill::sim {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t max_body_bytes = std::size_t{64} << 20;

// A replica's port and timer.
class Listener {
 public:
  Listener(asio::io_context& io, std::uint16_t port, std::unique_ptr<Replica> replica)
      : acceptor_(io), timer_(io), replica_(std::move(replica)) {
    try {
      acceptor_ = tcp::acceptor(io, {asio::ip::address_v4::loopback(), port});
    } catch (const boost::system::system_error& error) {
      throw failure("cannot listen on port {}: {}", port, error.code().message());
    }
    accept();
  }

  std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

  void handle(Peer& peer, const HttpRequest& request) {
    replica_->handle(peer, request, now());
    tick();
  }

  void disconnected(Peer& peer) {
    replica_->disconnected(peer, now());
    tick();
  }

 private:
  double now() const { return Seconds(Clock::now() - start_).count(); }

  void accept();

  void tick() {
    const std::optional<double> next = replica_->tick(now());
    if (!next) return;
    timer_.expires_at(start_ + std::chrono::ceil<Clock::duration>(Seconds(*next)));
    timer_.async_wait([this](error_code cancelled) {
      if (!cancelled) tick();
    });
  }

  Clock::time_point start_ = Clock::now();
  tcp::acceptor acceptor_;
  asio::steady_timer timer_;
  std::unique_ptr<Replica> replica_;
};

// A read is always pending, even during a reply. It notices a hang-up, and it keeps the connection
// alive until the replica has been told.
class Connection final : public Peer, public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Listener& listener)
      : socket_(std::move(socket)), listener_(listener) {
    socket_.set_option(tcp::no_delay(true));
  }

  void read() {
    parser_.emplace().body_limit(max_body_bytes);
    http::async_read(
        socket_, input_, *parser_,
        [self = shared_from_this()](error_code error, std::size_t) { self->on_read(error); });
  }

  void respond(const Response& response) override {
    const std::size_t size = response.body.size();
    add_header(response.status, response.type, fmt::format("Content-Length: {}", size));
    queued_.append(response.body, 0, response.cut ? size / 2 : size);
    send(response.cut ? Then::close : Then::end);
  }

  void stream(std::string_view events, Then then) override {
    if (!streaming_) add_header(200, "text/event-stream", "Transfer-Encoding: chunked");
    streaming_ = then == Then::more;
    if (!events.empty()) queued_ += fmt::format("{:x}\r\n{}\r\n", events.size(), events);
    if (then == Then::end) queued_ += "0\r\n\r\n";
    send(then);
  }

  void reset() override {
    if (!socket_.is_open()) return;
    socket_.set_option(tcp::socket::linger(true, 0));
    socket_.close();
  }

 private:
  void on_read(error_code error) {
    if (error || busy_ || !socket_.is_open()) {  // Pipelining is not served.
      socket_.close();
      return listener_.disconnected(*this);
    }
    const auto& request = parser_->get();
    const std::string_view target = request.target();
    busy_ = true;
    keep_alive_ = request.keep_alive();
    listener_.handle(*this, {.post = request.method() == http::verb::post,
                             .path = target.substr(0, target.find('?')),
                             .authorization = request[http::field::authorization],
                             .body = request.body()});
    read();
  }

  void add_header(unsigned status, std::string_view type, std::string_view framing) {
    const std::string_view reason = http::obsolete_reason(http::int_to_status(status));
    queued_ += fmt::format(
        "HTTP/1.1 {} {}\r\nX-Tracemill-Simulated: 1\r\nContent-Type: {}\r\n{}\r\n{}{}\r\n", status,
        reason, type, framing, status == 429 ? "Retry-After: 1\r\n" : "",
        keep_alive_ ? "" : "Connection: close\r\n");
  }

  void send(Then then) {
    busy_ = then != Then::end;
    closing_ = then == Then::close || (then == Then::end && !keep_alive_);
    if (writing_.empty()) write();
  }

  void write() {
    if (queued_.empty()) {
      if (closing_) socket_.close();
      return;
    }
    writing_ = std::exchange(queued_, {});
    asio::async_write(socket_, asio::buffer(writing_),
                      [self = shared_from_this()](error_code error, std::size_t) {
                        self->writing_.clear();
                        error ? self->reset() : self->write();
                      });
  }

  tcp::socket socket_;
  Listener& listener_;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string queued_, writing_;
  bool busy_ = false, streaming_ = false, keep_alive_ = true, closing_ = false;
};

void Listener::accept() {
  acceptor_.async_accept([this](error_code error, tcp::socket socket) {
    if (!error) {
      const auto connection = std::make_shared<Connection>(std::move(socket), *this);
      replica_->connected(*connection);
      connection->read();
    }
    accept();
  });
}

}  // namespace

void serve(const Scenario& scenario, std::ostream& out) {
  asio::io_context io(1);
  asio::signal_set signals(io, SIGTERM, SIGINT);
  signals.async_wait([&](error_code, int) { io.stop(); });
  Author author(scenario);
  Books books(scenario);
  std::list<Listener> listeners;
  json::object urls;
  for (const PoolSpec& pool : scenario.pools) {
    json::array& pool_urls = urls[pool.model].emplace_array();
    for (std::size_t index = 0; index < pool.replicas.size(); ++index) {
      listeners.emplace_back(
          io, pool.replicas[index].port,
          std::make_unique<Replica>(pool, index, scenario.speedup, author, books));
      pool_urls.emplace_back(fmt::format("http://127.0.0.1:{}/v1", listeners.back().port()));
    }
  }
  out << json::serialize(urls) << '\n' << std::flush;
  io.run();
}

}  // namespace tracemill::sim
