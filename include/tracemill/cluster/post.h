#pragma once

#include <deque>

#include "tracemill/cluster/messages.h"
#include "tracemill/cluster/world.h"

namespace tracemill {

template <class Message>
class Mailbox {
 public:
  void put(Message message) {
    messages_.push_back(std::move(message));
    changed_.notify();
  }

  std::optional<Message> take() {
    if (messages_.empty()) return std::nullopt;
    std::optional<Message> first = std::move(messages_.front());
    messages_.pop_front();
    return first;
  }

  // Returns early once there is a message, or on wake().
  Task<> wait_for(double seconds) {
    if (messages_.empty()) co_await changed_.wait_for(seconds);
  }
  void wake() { changed_.notify(); }

 private:
  std::deque<Message> messages_;
  Signal changed_;
};

struct SignedReport {
  int rank = 0;
  Report report;
};

// Carries orders and reports between rank 0 and every rank, itself included.
class Post {
 public:
  explicit Post(World& world);

  void send(int rank, Order order);
  void send(Report report);

  Mailbox<Order>& orders() { return orders_; }
  Mailbox<SignedReport>& reports() { return reports_; }

  // Runs until close(), and until all that was sent has arrived. Ends the job if a rank falls
  // silent, since not every launcher does that when one dies.
  Task<> deliver();
  void close();

 private:
  bool is_finished() const;
  void collect();
  void take_pulses();

  World& world_;
  Mailbox<Order> orders_;
  Mailbox<SignedReport> reports_;
  std::map<int, int> pulses_missed_;  // By each rank that may still send to this one.
  Signal sent_;
  bool closed_ = false;
};

}  // namespace tracemill
