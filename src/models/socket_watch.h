#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <optional>
#include <vector>

namespace tracemill {

// Tells when sockets are ready. They sit in one epoll set, and the loop watches only that set, so
// one wake-up serves them all.
//
// A server sends a trace one token at a time, and waking for each costs several times what parsing
// it does. So a socket that keeps trickling is not waited for, but looked at after pauses that are
// a small share of its age.
class SocketWatch {
 public:
  // `events` are those of poll(). It may call want().
  using OnReady = std::function<void(int socket, short events)>;

  explicit SocketWatch(boost::asio::io_context& loop);

  // With no events, the socket is forgotten. Until then `on_ready` must stay.
  void want(int socket, short events, const OnReady* on_ready);

 private:
  using Clock = std::chrono::steady_clock;

  struct Watched {
    short events = 0;
    const OnReady* on_ready = nullptr;
    bool is_armed = false;
    int reads = 0;  // Since `events` were set.
    Clock::time_point first_read;
    std::optional<Clock::time_point> due;  // Set while it is looked at after pauses.
  };

  void arm(int socket);
  void await_events();
  void serve_events();
  void pause(Watched& watched, Clock::time_point now);
  void wake_by(Clock::time_point due);
  void serve_paused();

  boost::asio::posix::stream_descriptor set_;
  std::vector<Watched> watched_;  // By socket.
  boost::asio::steady_timer timer_;
  std::optional<Clock::time_point> timer_due_;
};

}  // namespace tracemill
