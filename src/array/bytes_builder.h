#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "array/builder.h"

namespace tailrace {

/// Sharing a buffer keeps all of it alive, so it is done only for rows that are a fair part of those that they span.
inline bool worth_sharing(const Selection& rows) { return rows.size() >= rows.bounds().size() / 8; }

/// Builds strings with offsets or as views. Decoders need not know which: they write the bytes of some rows end to end,
/// straight into the final buffer, and then give the rows' lengths.
class BytesBuilder final : public Builder {
 public:
  BytesBuilder(const Field& field, uint64_t expected_rows);

  /// Whether the field is text that has to be validated.
  bool checks_utf8() const { return checks_utf8_; }

  /// Whether strings in `layout` could be passed on as they are.
  bool accepts(BytesLayout layout) const { return layout == layout_ || field().form.bytes == BytesLayout::kAny; }

  /// Whether append_shared() would copy nothing of a buffer of this size.
  bool can_share(uint64_t buffer_bytes) const { return layout_ == BytesLayout::kViews && buffer_bytes <= INT32_MAX; }

  /// Announces the bytes of the `rows` rows that the caller is about to append, so that they are allocated at once.
  /// Throws Overflow if they cannot fit the layout.
  void expect_bytes(uint64_t bytes, uint64_t rows);

  /// Where the next `bytes` bytes go. They have kSlackBytes after them.
  std::byte* room_for(uint64_t bytes);

  /// Adds rows whose bytes have been written to room_for(), which was asked for at least the sum of the lengths.
  /// Unless the bytes are `known_valid`, text is validated while it is in cache.
  void commit(std::span<const uint32_t> lengths, bool known_valid);

  /// Writes to room_for() the strings of `source` at `starts`, which the caller has checked to lie inside it, and
  /// commits next.
  void write_scattered(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, bool known_valid);

  /// Appends valid strings as views into `source`, of which can_share() is true.
  void append_shared(const Buffer& source, const uint32_t* starts, std::span<const uint32_t> lengths);

  /// Appends one string, which is validated.
  void append(std::string_view value);

  /// Appends the strings of a column in any layout, which are valid. If they stay the only ones and accepts() their
  /// layout, they are never copied. Views that are appended to views share their bytes in any case.
  void append_borrowed(Column strings);

  void append_placeholders(uint64_t count) override;
  void append_gathered(const Column& source, std::span<const uint32_t> indices) override;

 private:
  void finish_values(Column& column) override;
  void settle_borrowed();
  void append_copies(const Column& source, std::span<const uint32_t> indices);
  void append_views(const Column& source, std::span<const uint32_t> indices);
  void validate(std::span<std::byte> bytes, std::span<const uint32_t> lengths);
  template <class T>
  T* extend_index(uint64_t count);
  void append_made_views(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, uint32_t buffer,
                         uint32_t offset);
  uint32_t buffer_number(const Buffer& buffer);
  void seal_bytes();

  BytesLayout layout_;
  bool checks_utf8_;
  std::optional<Column> borrowed_;
  Vector<std::byte> index_;  // The offsets or the views.
  Vector<std::byte> bytes_;

  // With views: the data buffers, and the place among them that is kept for bytes_.
  std::vector<Buffer> buffers_;
  std::optional<uint32_t> own_buffer_;
};

}  // namespace tailrace
