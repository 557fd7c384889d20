#include "array/bytes_builder.h"

#include "array/validity.h"
#include "base/limits.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "kernels/stream_gather.h"
#include "kernels/strings.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

/// Offsets of 32 bits and the fields of a view are signed.
constexpr uint64_t kMostNarrowBytes = INT32_MAX;

[[noreturn]] void overflow() {
  throw Overflow("strings of over 2 GiB do not fit 32-bit offsets or views; ask for strings=\"large\"");
}

/// At most kBlockRows values, from the one at `position` on.
std::span<const uint32_t> block_at(std::span<const uint32_t> values, size_t position) {
  return values.subspan(position, std::min<size_t>(kBlockRows, values.size() - position));
}

Vector<uint32_t> first_indices(uint64_t count) {
  Vector<uint32_t> indices(count);
  kernels::fill_sequence(indices.data(), count, sizeof(uint32_t), 0, 1);
  return indices;
}

void gather_views(std::span<const StringView> views, std::span<const uint32_t> indices, StoreMode store_mode,
                  StringView* out) {
  if (store_mode == StoreMode::kNonTemporal && kernels::suits_stream_gather(sizeof(StringView), indices.size())) {
    return kernels::stream_gather(std::as_bytes(views).data(), sizeof(StringView), indices, FixedSpan(out).data);
  }
  kernels::gather(views.data(), views.size(), sizeof(StringView), indices, 0, out);
}

void renumber_buffers(std::span<StringView> views, std::span<const uint32_t> numbers) {
  for (StringView& view : views) {
    if (view.length > StringView::kInlineBytes) view.buffer = numbers[view.buffer];
  }
}

/// Whether views would hold all of the strings' bytes themselves. `total` is the sum of the lengths.
bool are_inline(std::span<const uint32_t> lengths, uint64_t total) {
  if (total > lengths.size() * StringView::kInlineBytes) return false;
  return total == 0 || kernels::find_extremes(lengths.data(), lengths.size(), sizeof(uint32_t), false).max <=
                           StringView::kInlineBytes;
}

}  // namespace

BytesBuilder::BytesBuilder(const Field& field, uint64_t expected_rows)
    : Builder(field, expected_rows),
      layout_(field.form.bytes == BytesLayout::kAny ? BytesLayout::kOffsets64 : field.form.bytes),
      checks_utf8_(field.type->kind == Kind::kUtf8 && field.form.check_utf8) {}

void BytesBuilder::expect_bytes(uint64_t bytes, uint64_t rows) {
  settle_borrowed();
  if (bytes <= bytes_.capacity() - bytes_.size()) return;
  if (layout_ == BytesLayout::kViews) {
    // Views can go on in a new buffer, which saves moving this one.
    seal_bytes();
    return bytes_.reserve(std::min(bytes, kMostNarrowBytes));
  }
  const uint64_t total = saturating_add(bytes_.size(), bytes);
  if (layout_ == BytesLayout::kOffsets32 && total > kMostNarrowBytes) overflow();
  bytes_.reserve(std::max<uint64_t>(extrapolate(total, size() + rows), bytes_.capacity() + bytes_.capacity() / 2));
}

std::byte* BytesBuilder::room_for(uint64_t bytes) {
  settle_borrowed();
  if (layout_ != BytesLayout::kOffsets64 && saturating_add(bytes_.size(), bytes) > kMostNarrowBytes) {
    if (layout_ == BytesLayout::kOffsets32 || bytes > kMostNarrowBytes) overflow();
    seal_bytes();
  }
  return bytes_.room_for(bytes);
}

template <class T>
T* BytesBuilder::extend_index(uint64_t count) {
  if (index_.empty()) {
    index_.reserve(saturating_multiply(expected_rows() + 1, sizeof(T)));
    if constexpr (!std::is_same_v<T, StringView>) store(index_.extend(sizeof(T)), T{0});
  }
  advance(count);
  return reinterpret_cast<T*>(index_.extend(count * sizeof(T)));
}

void BytesBuilder::commit(std::span<const uint32_t> lengths, bool known_valid) {
  std::byte* written = bytes_.end();
  const uint64_t start = bytes_.size();
  const uint64_t total = kernels::sum(lengths);
  if (checks_utf8_ && !known_valid) validate({written, total}, lengths);
  // The next rows overwrite bytes that no view refers to, so short strings neither touch nor keep a buffer.
  const bool keeps_bytes = layout_ != BytesLayout::kViews || !are_inline(lengths, total);
  if (keeps_bytes) bytes_.resize(start + total);
  if (layout_ == BytesLayout::kOffsets32) {
    return kernels::prefix_sum(lengths, static_cast<uint32_t>(start), extend_index<uint32_t>(lengths.size()));
  }
  if (layout_ == BytesLayout::kOffsets64) {
    return kernels::prefix_sum(lengths, start, extend_index<uint64_t>(lengths.size()));
  }

  if (keeps_bytes && !own_buffer_) {
    own_buffer_ = buffers_.size();
    buffers_.emplace_back();
  }
  uint32_t starts[kBlockRows + 1];
  starts[0] = 0;
  for (size_t done = 0; done < lengths.size(); done += kBlockRows) {
    const auto block = block_at(lengths, done);
    kernels::prefix_sum(block, starts[0], starts + 1);
    append_made_views({written, total + kSlackBytes}, starts, block, own_buffer_.value_or(0), start);
    starts[0] = starts[block.size()];
  }
}

void BytesBuilder::append_made_views(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths,
                                     uint32_t buffer, uint32_t offset) {
  fill_for(store_mode(), extend_index<StringView>(lengths.size()), lengths.size(), 0,
           [&](uint64_t position, uint64_t count, FixedSpan to) {
             kernels::make_views(source, starts + position, lengths.subspan(position, count), buffer, offset, to.data);
           });
}

void BytesBuilder::validate(std::span<std::byte> bytes, std::span<const uint32_t> lengths) {
  if (kernels::are_utf8(bytes, lengths)) return;
  const BitView valid = pending_validity(lengths.size());
  for (size_t row = 0; row < lengths.size(); bytes = bytes.subspan(lengths[row++])) {
    const auto value = bytes.first(lengths[row]);
    if (kernels::is_utf8(text_of(value))) continue;
    if (!valid || valid[row]) fail_corrupt("a string of {} bytes is not valid UTF-8", value.size());
    std::ranges::fill(value, std::byte{0});  // Some consumers validate the whole buffer, null rows included.
  }
}

void BytesBuilder::write_scattered(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths,
                                   bool known_valid) {
  std::byte* to = room_for(kernels::sum(lengths));
  // Copying is bound by memory, so streaming pays, unless commit() reads the bytes again.
  const bool is_read_again = layout_ == BytesLayout::kViews || (checks_utf8_ && !known_valid);
  if (store_mode() == StoreMode::kNonTemporal && !is_read_again)
    return kernels::stream_strings(source, starts, lengths, to);
  kernels::copy_strings(source, starts, lengths, to);
}

void BytesBuilder::append_shared(const Buffer& source, const uint32_t* starts, std::span<const uint32_t> lengths) {
  settle_borrowed();
  append_made_views(source.span(), starts, lengths, buffer_number(source), 0);
}

void BytesBuilder::append(std::string_view value) {
  if (value.size() > limits::kValueBytes) fail(ErrorCode::kLimit, "a string of {} bytes is over 4 GiB", value.size());
  const auto length = static_cast<uint32_t>(value.size());
  copy_bytes(room_for(length), value.data(), length);
  commit({&length, 1}, false);
}

void BytesBuilder::append_borrowed(Column strings) {
  if (size() == 0 && accepts(strings.layout)) {
    borrowed_ = std::move(strings);
    return advance(borrowed_->size);
  }
  append_gathered(strings, first_indices(strings.size));
}

void BytesBuilder::settle_borrowed() {
  if (!borrowed_) return;
  const Column strings = *std::exchange(borrowed_, std::nullopt);
  advance(0 - strings.size);
  append_gathered(strings, first_indices(strings.size));
}

void BytesBuilder::append_placeholders(uint64_t count) {
  room_for(0);
  commit(Vector<uint32_t>(count, 0), true);
}

void BytesBuilder::append_gathered(const Column& source, std::span<const uint32_t> indices) {
  settle_borrowed();
  if (source.layout == BytesLayout::kViews && layout_ == BytesLayout::kViews) return append_views(source, indices);

  if (source.layout == BytesLayout::kViews || source.data[0].size() > UINT32_MAX) return append_copies(source, indices);

  Vector<uint32_t> starts(indices.size());
  Vector<uint32_t> lengths(indices.size());
  const unsigned offset_width = source.layout == BytesLayout::kOffsets32 ? 4 : 8;
  kernels::locate_strings(source.offsets.data(), offset_width, indices, starts.data(), lengths.data());
  clear_null_rows(pending_validity(indices.size()), lengths.data());
  if (can_share(source.data[0].size())) return append_shared(source.data[0], starts.data(), lengths);

  expect_bytes(kernels::sum(lengths), indices.size());
  for (size_t done = 0; done < indices.size(); done += kBlockRows) {
    const auto block = block_at(lengths, done);
    write_scattered(source.data[0].span(), &starts[done], block, true);
    commit(block, true);
  }
}

/// For strings that 32-bit starts in one buffer cannot stand for.
void BytesBuilder::append_copies(const Column& source, std::span<const uint32_t> indices) {
  Vector<uint32_t> all_lengths(indices.size());
  visit_strings(source, [&](const auto& strings) {
    for (size_t i = 0; i < indices.size(); ++i) all_lengths[i] = strings.length(indices[i]);
  });
  clear_null_rows(pending_validity(indices.size()), all_lengths.data());
  expect_bytes(kernels::sum(all_lengths), indices.size());
  for (size_t done = 0; done < indices.size(); done += kBlockRows) {
    const auto block = block_at(indices, done);
    const auto lengths = block_at(all_lengths, done);
    std::byte* out = room_for(kernels::sum(lengths));
    if (source.layout == BytesLayout::kViews) {
      StringView views[kBlockRows];
      kernels::gather(source.values.data(), source.size, sizeof(StringView), block, 0, views);
      for (size_t i = 0; i < block.size(); ++i) views[i].length = lengths[i];  // Null rows are left empty.
      kernels::copy_viewed(views, block.size(), source.data, out);
    } else {
      for (size_t i = 0; i < block.size(); out += lengths[i++]) {
        copy_bytes(out, source.string_at(block[i]).data(), lengths[i]);
      }
    }
    commit(lengths, true);
  }
}

void BytesBuilder::append_views(const Column& source, std::span<const uint32_t> indices) {
  std::vector<uint32_t> numbers(source.data.size());
  bool renumbered = false;
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = buffer_number(source.data[i]);
    renumbered |= numbers[i] != i;
  }
  const std::span views(extend_index<StringView>(indices.size()), indices.size());
  const std::span entries = source.values.as<StringView>().first(source.size);
  if (!renumbered) return gather_views(entries, indices, store_mode(), views.data());

  // The buffers' numbers are changed in the entries or in the rows, whichever are fewer.
  if (entries.size() < views.size()) {
    Vector<StringView> changed;
    changed.append(entries);
    renumber_buffers(changed, numbers);
    return gather_views(changed, indices, store_mode(), views.data());
  }
  gather_views(entries, indices, StoreMode::kCached, views.data());
  renumber_buffers(views, numbers);
}

uint32_t BytesBuilder::buffer_number(const Buffer& buffer) {
  // Blocks of one source follow each other, so only the latest buffers are worth a look.
  constexpr size_t kLookedAt = 8;
  for (size_t i = buffers_.size() - std::min(buffers_.size(), kLookedAt); i < buffers_.size(); ++i) {
    if (i != own_buffer_ && buffers_[i].data() == buffer.data() && buffers_[i].size() == buffer.size()) return i;
  }
  buffers_.push_back(buffer);
  return buffers_.size() - 1;
}

void BytesBuilder::seal_bytes() {
  if (own_buffer_) buffers_[*std::exchange(own_buffer_, std::nullopt)] = bytes_.finish();
}

void BytesBuilder::finish_values(Column& column) {
  if (borrowed_) {
    column.layout = borrowed_->layout;
    column.values = std::move(borrowed_->values);
    column.offsets = std::move(borrowed_->offsets);
    column.data = std::move(borrowed_->data);
    return;
  }
  if (size() == 0) append_placeholders(0);
  column.layout = layout_;
  if (layout_ == BytesLayout::kViews) {
    seal_bytes();
    index_.reserve(0);
    column.values = index_.finish();
    column.data = std::move(buffers_);
  } else {
    column.offsets = index_.finish();
    column.data = {bytes_.finish()};
  }
}

}  // namespace tailrace
