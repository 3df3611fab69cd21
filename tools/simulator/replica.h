#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "simulator/books.h"

namespace tracemill::sim {

struct HttpRequest {
  bool post = false;
  std::string_view path, authorization, body;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string_view type = "application/json";
  bool cut = false;  // The connection closes half-way through the body.
};

// A client's connection. No call reaches back into the replica before it returns.
class Peer {
 public:
  enum class Then : std::uint8_t { more, end, close };

  virtual ~Peer() = default;
  virtual void respond(const Response& response) = 0;
  virtual void stream(std::string_view events, Then then) = 0;  // The first call sends the header.
  virtual void reset() = 0;
};

// One model server, apart from its sockets and its timer. Times are seconds since the start.
class Replica {
 public:
  Replica(const PoolSpec& pool, std::size_t index, double speedup, Author& author, Books& books);
  ~Replica();

  // A peer has one request at a time, and lives until disconnected() returns.
  void connected(Peer& peer);
  void handle(Peer& peer, const HttpRequest& http, double now);
  void disconnected(Peer& peer, double now);

  // Sends what is due, and says when to call again. It must follow handle() and disconnected().
  std::optional<double> tick(double now);

 private:
  struct Exchange;

  Response control(const Peer& asker, const HttpRequest& http);
  void check_access(const HttpRequest& http, double now) const;
  Response describe(std::string_view path) const;
  void accept(Peer& peer, const HttpRequest& http, double now);
  std::string_view draw_fault();
  void finish(Exchange& exchange, double now);

  const PoolSpec& pool_;
  std::size_t index_;
  Author& author_;
  Books& books_;
  PoolCounts& counts_;
  Batch batch_;
  Random luck_;  // Not seeded by the request, or a retry would meet the same fault.
  bool down_ = false;
  std::unordered_map<Peer*, std::unique_ptr<Exchange>> peers_;  // Null for one with no job.
};

}  // namespace tracemill::sim
