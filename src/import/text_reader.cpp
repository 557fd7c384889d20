#include "import/text_reader.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "kernels/text_structure.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

[[noreturn]] void fail_not_utf8(uint64_t line) {
  fail_corrupt("line {}: the text is not UTF-8; name its `encoding`, such as windows-1252 or utf-16", line);
}

void check_lines_are_utf8(std::string_view text, uint64_t line) {
  if (kernels::is_utf8(text)) return;
  for (; kernels::is_utf8(text.substr(0, next_line(text, 0))); ++line) text.remove_prefix(next_line(text, 0));
  fail_not_utf8(line);
}

/// Leaves out a last character of several bytes, of which more may follow, and a last "\r", which "\n" may follow.
std::string_view without_open_end(std::string_view text) {
  if (text.empty()) return text;
  size_t last = text.size() - 1;
  while (last > 0 && text.size() - last < 4 && ascii::is_continuation(text[last])) --last;
  return (text[last] & 0x80) != 0 || text[last] == '\r' ? text.substr(0, last) : text;
}

}  // namespace

size_t next_line(std::string_view text, size_t position) {
  while (position < text.size() && text[position] != '\n' && text[position] != '\r') ++position;
  return std::min(position + (text.substr(position).starts_with("\r\n") ? 2 : 1), text.size());
}

TextBlock::TextBlock(Vector<char> text, const BlockPlace& place) : text_(std::move(text)), place_(place) {
  std::memset(text_.room_for(0), 0, kSlackBytes);
}

uint64_t TextBlock::line_of(size_t position) const { return LineCounter(*this).line_of(position); }

void TextBlock::check_utf8() const { check_lines_are_utf8(text(), place_.first_line); }

uint64_t LineCounter::line_of(size_t position) {
  const auto [low, high] = std::minmax({position, position_});
  const uint64_t between = kernels::count_line_ends(text_.substr(low, high - low));
  line_ = position > position_ ? line_ + between : line_ - between;
  position_ = position;
  return line_;
}

TextReader::TextReader(const FileBytes& bytes, const std::string& encoding, const Run& run)
    : run_(run), stream_(bytes, encoding, run.budget().limit()) {
  fill(kUsualBlockBytes);
  if (text().starts_with(kByteOrderMark)) skip(kByteOrderMark.size());
  // UTF-16 without its mark passes for UTF-8, with a NUL in every other byte.
  if (text().substr(0, 2).find('\0') != std::string_view::npos) fail_not_utf8(1);
}

std::string_view TextReader::text() const {
  const std::string_view read = text_of(buffer_.bytes());
  return is_last_ ? read : without_open_end(read);
}

uint64_t TextReader::line_of(size_t position) const {
  return first_line_ + kernels::count_line_ends(text_of(buffer_.bytes()).substr(0, position));
}

void TextReader::fill(size_t size) {
  run_.check_cancelled();
  const auto last_line = [&] { return format("line {}", line_of(buffer_.size())); };
  is_last_ = is_last_ || !at_place(last_line, [&] { return stream_.read_up_to(size, buffer_); });
}

void TextReader::widen() {
  if (buffer_.size() >= limits::kTextRecordBytes) {
    fail(ErrorCode::kLimit, "line {}: a record is longer than {} MiB; is a quote never closed?", first_line_,
         limits::kTextRecordBytes / kMiB);
  }
  fill(std::min<uint64_t>(2 * buffer_.size() + kKiB, limits::kTextRecordBytes));
}

void TextReader::check_utf8() const { check_lines_are_utf8(text(), first_line_); }

void TextReader::skip(size_t bytes) {
  if (bytes == 0) return;
  const size_t size = buffer_.size();
  first_line_ = line_of(bytes);
  offset_ += bytes;
  std::memmove(buffer_.data(), buffer_.data() + bytes, size - bytes);
  buffer_.resize(size - bytes);
  fill(size);
}

TextBlock TextReader::take(size_t bytes) {
  const BlockPlace place{.offset = offset_,
                         .bytes = bytes,
                         .first_line = first_line_,
                         .line_ends = line_of(bytes) - first_line_,
                         .is_first = !std::exchange(has_given_block_, true),
                         .is_last = is_last_ && bytes == buffer_.size()};
  offset_ += bytes;
  first_line_ += place.line_ends;
  Vector<char> taken = std::exchange(buffer_, {});
  buffer_.append(std::span(taken).subspan(bytes));
  taken.resize(bytes);
  return {std::move(taken), place};
}

}  // namespace tailrace
