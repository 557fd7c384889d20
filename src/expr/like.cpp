#include "expr/like.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "expr/tested_form.h"
#include "kernels/search.h"

namespace tailrace {
namespace {

size_t after_character(std::string_view text, size_t at) {
  for (++at; at < text.size() && ascii::is_continuation(text[at]);) ++at;
  return at;
}

size_t before_character(std::string_view text, size_t at) {
  for (--at; at > 0 && ascii::is_continuation(text[at]);) --at;
  return at;
}

class LikeTest final : public ValueTest {
 public:
  explicit LikeTest(LikePattern pattern) : ValueTest(tested_form(utf8_type())), pattern_(std::move(pattern)) {}

  Bitmap matches(const Column& values) const override {
    return visit_strings(values, [&](const auto& strings) { return mark(strings, values.size); });
  }

  std::string_view required_substring() const override { return pattern_.longest_substring(); }

 private:
  template <class Strings>
  Bitmap mark_each(const Strings& strings, uint64_t count) const {
    return mark_rows(count, [&](uint64_t row) { return pattern_.matches(strings[row]); });
  }

  Bitmap mark(const ViewStrings& strings, uint64_t count) const { return mark_each(strings, count); }

  /// Strings that lie end to end are searched as one text, and only the rows where the substring turns up are matched.
  template <class Offset>
  Bitmap mark(const OffsetStrings<Offset>& strings, uint64_t count) const {
    const std::string_view needle = pattern_.longest_substring();
    if (needle.empty()) return mark_each(strings, count);
    Bitmap marks(count, false);
    const std::string_view text(strings.data, strings.offsets[count]);
    for (uint64_t row = 0; row < count; ++row) {
      const size_t distance = kernels::find_bytes(text.substr(strings.offsets[row]), needle);
      if (distance == text.npos) break;
      const Offset found = strings.offsets[row] + static_cast<Offset>(distance);
      while (strings.offsets[row + 1] <= found) ++row;
      marks.set(row, pattern_.matches(strings[row]));
    }
    return marks;
  }

  LikePattern pattern_;
};

}  // namespace

LikePattern::LikePattern(std::string_view pattern, std::optional<char> escape) : parts_(1, Part(1)) {
  for (size_t i = 0; i < pattern.size(); ++i) {
    Part& part = parts_.back();
    if (pattern[i] == escape) {
      if (++i == pattern.size()) fail(ErrorCode::kInvalidArgument, "the pattern ends with its escape character");
      part.back().bytes += pattern[i];
    } else if (pattern[i] == '%') {
      const bool follows_another = parts_.size() > 1 && part.front().skipped == 0 && part.front().bytes.empty();
      if (!follows_another) parts_.emplace_back(1);
    } else if (pattern[i] == '_') {
      if (!part.back().bytes.empty()) part.emplace_back();
      ++part.back().skipped;
    } else {
      part.back().bytes += pattern[i];
    }
  }
}

bool LikePattern::matches(std::string_view text) const {
  const std::optional<size_t> head_end = match_from(parts_.front(), text, 0);
  if (!head_end || parts_.size() == 1) return head_end == text.size();
  text.remove_prefix(*head_end);
  const std::optional<size_t> tail_begin = match_until_end(parts_.back(), text);
  if (!tail_begin) return false;
  text = text.substr(0, *tail_begin);
  // The earliest place for a part leaves the most room for the others, so nothing is ever tried again.
  for (size_t i = 1; i + 1 < parts_.size(); ++i) {
    const std::optional<size_t> end = find(parts_[i], text);
    if (!end) return false;
    text.remove_prefix(*end);
  }
  return true;
}

ValueSet LikePattern::bounds() const {
  const Step& first = parts_.front().front();
  if (parts_.size() == 1 && fills_bounds()) return {kEquals, {first.bytes}};
  return ValueSet::starting_with(first.skipped == 0 ? first.bytes : std::string_view());
}

bool LikePattern::fills_bounds() const {
  const auto is_plain = [](const Part& part) { return part.size() == 1 && part.front().skipped == 0; };
  if (parts_.size() > 2 || !std::ranges::all_of(parts_, is_plain)) return false;
  return parts_.size() == 1 || parts_.back().front().bytes.empty();
}

std::string_view LikePattern::longest_substring() const {
  std::string_view longest;
  for (const Part& part : parts_) {
    for (const Step& step : part) {
      if (step.bytes.size() > longest.size()) longest = step.bytes;
    }
  }
  return longest;
}

/// Where the part ends, if it stands at `begin`.
std::optional<size_t> LikePattern::match_from(const Part& part, std::string_view text, size_t begin) {
  size_t at = begin;
  for (const Step& step : part) {
    for (size_t i = 0; i < step.skipped; ++i) {
      if (at == text.size()) return std::nullopt;
      at = after_character(text, at);
    }
    if (!text.substr(at).starts_with(step.bytes)) return std::nullopt;
    at += step.bytes.size();
  }
  return at;
}

/// Where the part begins, if it stands at the end.
std::optional<size_t> LikePattern::match_until_end(const Part& part, std::string_view text) {
  size_t at = text.size();
  for (auto step = part.rbegin(); step != part.rend(); ++step) {
    if (!text.substr(0, at).ends_with(step->bytes)) return std::nullopt;
    at -= step->bytes.size();
    for (size_t i = 0; i < step->skipped; ++i) {
      if (at == 0) return std::nullopt;
      at = before_character(text, at);
    }
  }
  return at;
}

/// Where the first occurrence of a part that is not empty ends.
std::optional<size_t> LikePattern::find(const Part& part, std::string_view text) {
  for (size_t begin = 0; begin < text.size(); begin = after_character(text, begin)) {
    if (part.front().skipped == 0) {
      const size_t distance = kernels::find_bytes(text.substr(begin), part.front().bytes);
      if (distance == text.npos) break;
      begin += distance;
    }
    if (const std::optional<size_t> end = match_from(part, text, begin)) return end;
  }
  return std::nullopt;
}

std::shared_ptr<const ValueTest> make_like_test(LikePattern pattern) {
  return std::make_shared<LikeTest>(std::move(pattern));
}

}  // namespace tailrace
