#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tracemill {

// Text with placeholders such as `{{ name }}` and `{{ name.part }}`. Any other braces are literal,
// so a prompt can show JSON.
class Template {
 public:
  Template() = default;
  explicit Template(std::string text);

  const std::string& text() const { return text_; }

  // Each name once, in order of appearance. The views point into text().
  std::vector<std::string_view> placeholders() const;
  bool uses(std::string_view name) const;

  // Values are never searched for placeholders, and unused ones are ignored. Throws
  // std::invalid_argument for a placeholder with no value.
  std::string render(
      std::initializer_list<std::pair<std::string_view, std::string_view>> values) const;
  std::string render_with(const std::function<std::string_view(std::string_view)>& value_of) const;

 private:
  // Offsets rather than views, so that copies need no care.
  struct Slot {
    std::size_t begin;
    std::size_t name_begin;
    std::size_t name_end;
    std::size_t end;
  };

  std::string_view name_in(const Slot& slot) const;

  std::string text_;
  std::vector<Slot> slots_;
};

}  // namespace tracemill
