#pragma once

#include <map>
#include <span>
#include <string>

#include "tracemill/stages/document.h"
#include "tracemill/stages/inquiry.h"

namespace tracemill {

// The team's procedure: roles take their turns, and reviews send work back. A copy goes on alone.
class Workshop {
 public:
  struct Stop {
    QueryStatus status = QueryStatus::ok;
    std::string role;  // Whose work or verdict ended it.
  };

  // Has the roles that come before any question do their work.
  static Task<Workshop> open(Inquiry& inquiry);

  // Makes one question, by the lot. `ancestors` are the evolved ones above it, oldest first.
  Task<Candidate> derive(std::span<const Candidate> ancestors, Digest lot);

  // Every role works once, whatever the reviews and rules say. It stops only at an unusable reply.
  static Task<Candidate> rehearse(Inquiry& inquiry);

 private:
  explicit Workshop(Inquiry& inquiry);

  const Operator& set_task(std::span<const Candidate> ancestors, const Digest& lot);
  Task<> take_turns(std::size_t begin, std::size_t end);
  Task<QueryStatus> ask(const Role& role, std::vector<Message> later_messages);
  QueryStatus flaw_in_work_of(const Role& role) const;
  QueryStatus flaw_in_question(const Role& writer) const;
  bool meets(const Role& role, const Condition& condition) const;
  std::string render(const Bilingual& prompt) const;
  std::string text_of(const Part& part) const;

  Inquiry& inquiry_;
  const EvolveSpec& spec_;
  const Team& team_;
  std::map<std::string, Document> documents_;
  std::vector<std::string> unlike_;  // The questions that the new one must differ from.
  std::uint32_t draw_ = 0;
  bool is_rehearsal_ = false;
  Stop stop_;
};

}  // namespace tracemill
