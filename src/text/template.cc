#include "tracemill/text/template.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_set>

#include "characters.h"

namespace tracemill {
namespace {

using namespace characters;

std::size_t skip_identifier(std::string_view text, std::size_t at) {
  if (at < text.size() && is_digit(text[at])) return at;
  while (at < text.size() && (is_alphanumeric(text[at]) || text[at] == '_')) ++at;
  return at;
}

}  // namespace

Template::Template(std::string text) : text_(std::move(text)) {
  const std::string_view all = text_;
  for (auto at = all.find("{{"); at != std::string_view::npos; at = all.find("{{", at + 1)) {
    const std::size_t name_begin = skip_space(all, at + 2);
    std::size_t name_end = skip_identifier(all, name_begin);
    while (name_end > name_begin && all.substr(name_end).starts_with('.') &&
           skip_identifier(all, name_end + 1) > name_end + 1) {
      name_end = skip_identifier(all, name_end + 1);
    }
    const std::size_t close = skip_space(all, name_end);
    if (name_end > name_begin && all.substr(close).starts_with("}}")) {
      slots_.push_back({at, name_begin, name_end, close + 2});
    }
  }
}

std::vector<std::string_view> Template::placeholders() const {
  std::vector<std::string_view> names;
  std::unordered_set<std::string_view> seen;
  for (const Slot& slot : slots_) {
    if (seen.insert(name_in(slot)).second) names.push_back(name_in(slot));
  }
  return names;
}

bool Template::uses(std::string_view name) const {
  return std::ranges::any_of(slots_, [&](const Slot& slot) { return name_in(slot) == name; });
}

std::string Template::render(
    std::initializer_list<std::pair<std::string_view, std::string_view>> values) const {
  return render_with([&](std::string_view wanted) {
    for (const auto& [name, value] : values) {
      if (name == wanted) return value;
    }
    throw std::invalid_argument("no value for {{ " + std::string(wanted) + " }}");
  });
}

std::string Template::render_with(
    const std::function<std::string_view(std::string_view)>& value_of) const {
  std::size_t capacity = text_.size();
  for (const Slot& slot : slots_) capacity += value_of(name_in(slot)).size();

  std::string rendered;
  rendered.reserve(capacity);
  std::size_t copied = 0;
  for (const Slot& slot : slots_) {
    rendered.append(text_, copied, slot.begin - copied).append(value_of(name_in(slot)));
    copied = slot.end;
  }
  rendered.append(text_, copied);
  return rendered;
}

std::string_view Template::name_in(const Slot& slot) const {
  return std::string_view(text_).substr(slot.name_begin, slot.name_end - slot.name_begin);
}

}  // namespace tracemill
