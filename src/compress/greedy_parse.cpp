#include "compress/greedy_parse.h"

#include <algorithm>
#include <array>

#include "compress/string_sample.h"

namespace tailrace {
namespace {

/// A block's text and codes should stay in the cache, but it matters more that enough rows advance together.
constexpr uint32_t kBlockBytes = 64 * kKiB;
constexpr uint32_t kLeastBlockRows = 32;
constexpr uint32_t kBlockBytesOfLongRows = 4 * kMiB;

/// Most rows are short, and one copy of a fixed size is quicker than choosing among several.
constexpr size_t kShortCopyBytes = kSlackBytes;

/// The end of the buffer that a row lies in.
template <class Offset>
const void* readable_end(const Column& column, const OffsetStrings<Offset>& /*strings*/, uint64_t /*row*/) {
  return column.data[0].data() + column.data[0].size();
}

const void* readable_end(const Column& column, const ViewStrings& strings, uint64_t row) {
  const StringView& view = strings.views[row];
  const Buffer& buffer = view.length <= StringView::kInlineBytes ? column.values : strings.buffers[view.buffer];
  return buffer.data() + buffer.size();
}

/// `to` has slack.
void copy_row(void* to, const void* from, size_t size, const void* readable_end) {
  const size_t readable = static_cast<const char*>(readable_end) - static_cast<const char*>(from);
  if (size <= kShortCopyBytes && readable >= kShortCopyBytes) {
    std::memcpy(to, from, kShortCopyBytes);
  } else {
    copy_bytes(to, from, size);
  }
}

template <class Code>
class BlockParser {
 public:
  BlockParser(const Column& strings, const TokenMatcher<Code>& matcher) : strings_(strings), matcher_(matcher) {}

  CodedStrings<Code> parse() {
    const uint64_t total_bytes = string_bytes(strings_);
    coded_.lengths.resize(strings_.size);
    coded_.code_offsets.resize(strings_.size + 1);
    coded_.code_offsets[0] = 0;
    text_.reserve(std::min<uint64_t>(total_bytes, 2 * kBlockBytes) + kMaxRows * Token::kMaxLength);

    uint64_t parsed_bytes = 0;
    for (uint64_t first = 0; first < strings_.size; first += row_count_) {
      parsed_bytes += visit_strings(strings_, [&](const auto& rows) { return stage_rows(rows, first); });
      parse_block();
      const uint32_t code_count = add_offsets(first);
      if (code_count > coded_.codes.capacity()) {
        // The rest is likely to compress as the rows so far did.
        const uint64_t expected = code_count * total_bytes / parsed_bytes;
        coded_.codes.reserve(expected + expected / 4);
      }
      coded_.codes.resize(code_count);
      gather_codes(first);
    }
    return std::move(coded_);
  }

 private:
  static constexpr size_t kMaxRows = TokenMatcher<Code>::kMaxCursors;
  static constexpr uint32_t kCodesPerByte = 2 / sizeof(Code);

  /// Copies a block of rows, each with zeros after it, and sets a cursor on those that are not empty.
  /// Returns their bytes.
  template <class Strings>
  uint32_t stage_rows(const Strings& rows, uint64_t first) {
    const auto available = static_cast<uint32_t>(std::min<uint64_t>(kMaxRows, strings_.size - first));
    uint32_t bytes = 0;
    uint32_t row = 0;
    size_t active = 0;
    text_.clear();
    for (; row < available && bytes < (row < kLeastBlockRows ? kBlockBytesOfLongRows : kBlockBytes); ++row) {
      const uint32_t length = strings_.is_valid(first + row) ? rows.length(first + row) : 0;
      coded_.lengths[first + row] = length;
      code_starts_[row] = code_ends_[row] = kCodesPerByte * bytes;
      if (length == 0) continue;

      const auto at = static_cast<uint32_t>(text_.size());
      uint8_t* copy = text_.extend(length + Token::kMaxLength);
      copy_row(copy, rows[first + row].data(), length, readable_end(strings_, rows, first + row));
      std::memset(copy + length, 0, Token::kMaxLength);
      cursors_[active++] = {.at = at, .end = at + length, .out = kCodesPerByte * bytes, .row = row};
      bytes += length;
    }
    row_count_ = row;
    active_count_ = active;
    block_codes_.clear();
    block_codes_.resize(size_t{kCodesPerByte} * bytes + kShortCopyBytes);
    return bytes;
  }

  void parse_block() {
    for (size_t active = active_count_; active > 0;) {
      const std::span<ParseCursor> cursors(cursors_.data(), active);
      if (go_on_alike(cursors)) {
        advance_alike(cursors);
      } else {
        matcher_.advance(text_.data(), cursors, block_codes_.data());
      }
      // Drops the rows that are done, without a branch that would guess where rows end.
      size_t kept = 0;
      for (size_t i = 0; i < active; ++i) {
        const ParseCursor cursor = cursors_[i];
        code_ends_[cursor.row] = cursor.out;
        cursors_[kept] = cursor;
        kept += cursor.at < cursor.end;
      }
      active = kept;
    }
  }

  /// Whether all the rows must have the same token next, as URLs, paths and keys have while their common prefix lasts.
  bool go_on_alike(std::span<const ParseCursor> cursors) const {
    const auto next_bytes = load<Uint128>(&text_[cursors[0].at]);
    return std::ranges::all_of(cursors, [&](const ParseCursor& cursor) {
      return load<Uint128>(&text_[cursor.at]) == next_bytes && cursor.end - cursor.at >= Token::kMaxLength;
    });
  }

  void advance_alike(std::span<ParseCursor> cursors) {
    const ParseCursor before = cursors[0];
    Code* codes = block_codes_.data();
    matcher_.advance(text_.data(), cursors.first(1), codes);
    const uint32_t length = cursors[0].at - before.at;
    const uint32_t code_count = cursors[0].out - before.out;
    const auto written = load<uint16_t>(codes + before.out);
    for (ParseCursor& cursor : cursors.subspan(1)) {
      store(codes + cursor.out, written);
      cursor.at += length;
      cursor.out += code_count;
    }
  }

  /// Returns the offset at which the block ends.
  uint32_t add_offsets(uint64_t first) {
    uint32_t offset = coded_.code_offsets[first];
    uint32_t* ends = &coded_.code_offsets[first + 1];
    for (uint32_t row = 0, count = row_count_; row < count; ++row) {
      offset += code_ends_[row] - code_starts_[row];
      ends[row] = offset;
    }
    return offset;
  }

  void gather_codes(uint64_t first) {
    const uint32_t* offsets = &coded_.code_offsets[first];
    const Code* from = block_codes_.data();
    const Code* from_end = block_codes_.end();
    Code* to = coded_.codes.data();
    for (uint32_t row = 0, count = row_count_; row < count; ++row) {
      copy_row(to + offsets[row], from + code_starts_[row], (offsets[row + 1] - offsets[row]) * sizeof(Code), from_end);
    }
  }

  const Column& strings_;
  const TokenMatcher<Code>& matcher_;
  CodedStrings<Code> coded_;

  uint32_t row_count_ = 0;
  size_t active_count_ = 0;
  Vector<uint8_t> text_;
  Vector<Code> block_codes_;
  std::array<ParseCursor, kMaxRows> cursors_;
  std::array<uint32_t, kMaxRows> code_starts_;
  std::array<uint32_t, kMaxRows> code_ends_;
};

}  // namespace

template <class Code>
CodedStrings<Code> parse_greedily(const Column& strings, const TokenMatcher<Code>& matcher) {
  return BlockParser<Code>(strings, matcher).parse();
}

template CodedStrings<uint8_t> parse_greedily(const Column&, const TokenMatcher<uint8_t>&);
template CodedStrings<uint16_t> parse_greedily(const Column&, const TokenMatcher<uint16_t>&);

}  // namespace tailrace
