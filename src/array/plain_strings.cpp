// The plain arrays of strings.
#include "array/bytes_builder.h"
#include "array/fixed_array.h"
#include "array/offsets.h"
#include "array/plain.h"
#include "array/validity.h"
#include "kernels/integers.h"
#include "kernels/strings.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

/// Sharing a buffer keeps all of it alive, so it is done only if the rows need a fair part of it.
bool worth_sharing(uint64_t needed_rows, uint64_t spanned_rows) { return needed_rows >= spanned_rows / 8; }

class OffsetStringsArray final : public Array {
 public:
  OffsetStringsArray(TypePtr type, const ArrayPtr& offsets, StoredBytes bytes, ArrayPtr validity)
      : Array("strings", std::move(type), offsets->size() - 1),
        bytes_(std::move(bytes)),
        offsets_(*this, offsets, bytes_.size()),
        validity_(std::move(validity)) {}

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& builder) const override {
    auto& out = builder.as<BytesBuilder>();
    if (rows.is_range() && out.size() == 0 && borrow(rows.bounds(), out)) return;
    const RowRange span = offsets_.span(rows.bounds());
    const bool dense = worth_sharing(rows.size(), rows.bounds().size());
    const Buffer spanned = dense ? bytes_.share(span.begin, span.size()) : Buffer();
    const bool shares = dense && out.can_share(span.size());
    if (!shares) out.expect_bytes(rows.is_range() ? span.size() : sum_lengths(rows, {}), rows.size());
    offsets_.for_each_block(rows, [&](Offsets::Block& block) {
      if (block.span.end > span.end) reject("the offsets near row {} do not ascend", rows[block.position]);
      if (!shares || !share_block(block, spanned, span.begin, out)) copy_block(block, out);
    });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const Bitmap valid = measure == Measure::kExact ? validity(rows) : Bitmap();
    if (rows.is_range() && valid.empty()) return offsets_.span(rows.bounds()).size();
    return sum_lengths(rows, valid.view());
  }

 private:
  uint64_t sum_lengths(const Selection& rows, BitView valid) const {
    uint64_t total = 0;
    offsets_.for_each_block(rows, [&](Offsets::Block& block) {
      clear_null_rows(validity_slice(valid, block.position, block.count), block.sizes);
      total += kernels::sum(block.size_span());
    });
    return total;
  }

  /// Hands the bytes on, and the offsets too if they have the right width. Returns false if they have to be copied.
  bool borrow(RowRange rows, BytesBuilder& out) const {
    const RowRange span = offsets_.span(rows);
    const unsigned stored_width = offsets_.array().type()->width();
    const bool narrow = out.accepts(BytesLayout::kOffsets32) && span.size() <= INT32_MAX &&
                        !(stored_width == 8 && out.accepts(BytesLayout::kOffsets64));
    if (!narrow && !out.accepts(BytesLayout::kOffsets64)) return false;
    const unsigned width = narrow ? 4 : 8;
    const bool as_stored = stored_width == width && bytes_.is_resident() && (!narrow || span.end <= INT32_MAX);
    const uint64_t origin = as_stored ? 0 : span.begin;

    Column column{.size = rows.size(), .layout = narrow ? BytesLayout::kOffsets32 : BytesLayout::kOffsets64};
    column.data = {bytes_.share(origin, span.end - origin)};
    const RowRange with_end{rows.begin, rows.end + 1};
    if (as_stored) {
      column.offsets = decode(offsets_.array(), with_end, {.type = offsets_.array().type()}).values;
    } else {
      Vector<uint64_t> wide(with_end.size());
      read_indices(offsets_.array(), with_end, wide.data());
      kernels::add_constant(wide.data(), wide.size(), 8, 0 - origin);
      if (kernels::find_extremes(wide.data(), wide.size(), 8, false).max > span.size()) return false;
      Vector<std::byte> offsets(wide.size() * width);
      kernels::resize_integers(wide.data(), 8, false, wide.size(), offsets.data(), width);
      column.offsets = offsets.finish();
    }
    // Whatever is wrong is left to the copy, which tells an error from rubbish in a null row.
    const bool sound =
        narrow ? is_sound<uint32_t>(column, out.checks_utf8()) : is_sound<uint64_t>(column, out.checks_utf8());
    if (sound) out.append_borrowed(std::move(column));
    return sound;
  }

  template <class Offset>
  static bool is_sound(const Column& column, bool checks_utf8) {
    uint32_t lengths[kBlockRows];
    for (uint64_t done = 0; done < column.size; done += kBlockRows) {
      const Offset* offsets = column.offsets.as<Offset>().data() + done;
      const uint64_t count = std::min(kBlockRows, column.size - done);
      if (!kernels::subtract(offsets + 1, offsets, count, lengths) || offsets[count] > column.data[0].size())
        return false;
      const ByteSpan bytes = column.data[0].span().subspan(offsets[0], offsets[count] - offsets[0]);
      if (checks_utf8 && !kernels::are_utf8(bytes, {lengths, count})) return false;
    }
    return true;
  }

  /// Appends views into `shared`, which holds the bytes from `origin` on. Returns false if the text is in doubt.
  static bool share_block(Offsets::Block& block, const Buffer& shared, uint64_t origin, BytesBuilder& out) {
    const ByteSpan bytes = shared.span().subspan(block.span.begin - origin, block.span.size());
    if (out.checks_utf8() && !kernels::is_ascii(bytes)) {
      const bool end_to_end = kernels::sum(block.size_span()) == bytes.size();
      if (!end_to_end || !kernels::are_utf8(bytes, block.size_span())) return false;
    }
    kernels::add_constant(block.starts, block.count, sizeof(uint32_t), block.span.begin - origin);
    out.append_shared(shared, block.starts, block.size_span());
    return true;
  }

  void copy_block(const Offsets::Block& block, BytesBuilder& out) const {
    const uint64_t total = kernels::sum(block.size_span());
    copy_extents(bytes_, block, total, out.room_for(total));
    out.commit(block.size_span(), false);
  }

  StoredBytes bytes_;
  Offsets offsets_;
  ArrayPtr validity_;
};

class ViewStringsArray final : public Array {
 public:
  ViewStringsArray(TypePtr type, uint64_t size, const StoredBytes& views, std::vector<StoredBytes> data,
                   ArrayPtr validity)
      : Array("string views", std::move(type), size),
        views_(fixed_array(interval_type(sizeof(StringView)), size, views, sizeof(StringView))),
        data_(std::move(data)),
        validity_(std::move(validity)) {}

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& builder) const override {
    auto& out = builder.as<BytesBuilder>();
    const bool resident = std::ranges::all_of(data_, &StoredBytes::is_resident);
    if (!out.accepts(BytesLayout::kViews) || !resident || !worth_sharing(rows.size(), rows.bounds().size())) {
      return append_copies(rows, out);
    }
    Column column{.size = rows.size(), .layout = BytesLayout::kViews};
    column.values = decode(*views_, rows, {.type = views_->type()}).values;
    for (const StoredBytes& buffer : data_) column.data.push_back(buffer.all());
    if (!are_sound(column.values.as<StringView>(), out.checks_utf8())) {
      column.values = repaired(column.values.as<StringView>(), rows, known_nulls(rows, out).view(), out.checks_utf8());
    }
    out.append_borrowed(std::move(column));
  }

  uint64_t variable_bytes(const Selection& rows, Measure) const override {
    const Bitmap valid = validity(rows);
    uint64_t total = 0;
    for_each_view_block(rows, valid.view(), [&](std::span<const StringView> views, const Selection&) {
      for (const StringView& view : views) total += view.length;
    });
    return total;
  }

 private:
  /// The rows' validity, with the nulls of the builder's parents, under which a view may be anything too.
  Bitmap known_nulls(const Selection& rows, Builder& out) const {
    return both_valid(validity(rows), out.pending_validity(rows.size()));
  }

  /// Calls `visit(views, block)` with copies of the views in which those of null rows are empty.
  template <class Visit>
  void for_each_view_block(const Selection& rows, BitView valid, const Visit& visit) const {
    StringView views[kBlockRows / 2];
    rows.for_each_block(std::size(views), [&](const Selection& block, uint64_t position) {
      views_->read_fixed(block, views);
      if (valid) valid.slice(position, block.size()).for_each(false, [&](uint64_t i) { views[i] = {}; });
      visit(std::span<const StringView>(views, block.size()), block);
    });
  }

  bool points_inside(const StringView& view) const {
    return view.buffer < data_.size() && (view.length | view.offset) <= INT32_MAX &&
           uint64_t{view.offset} + view.length <= data_[view.buffer].size();
  }

  /// The bytes of a view of a valid row.
  ByteSpan follow(const StringView& view, uint64_t row) const {
    if (view.length <= StringView::kInlineBytes) return bytes_of({view.inline_data(), view.length});
    if (!points_inside(view)) {
      reject("row {} is {} bytes at {} of buffer {}, which is outside the data", row, view.length, view.offset,
             view.buffer);
    }
    const ByteSpan bytes = data_[view.buffer].read(view.offset, view.length);
    if (load<uint32_t>(bytes.data()) != view.prefix) reject("the prefix of row {} differs from its bytes", row);
    return bytes;
  }

  /// Whether the views can be exported as they are, null or not. The data is resident.
  bool are_sound(std::span<const StringView> views, bool checks_utf8) const {
    constexpr uint64_t kHighBits = 0x8080808080808080;
    bool sound = true;
    uint64_t inline_bits = 0;
    // Writers lay strings end to end, so their text is checked in stretches.
    const std::byte* stretch = nullptr;
    const std::byte* stretch_end = nullptr;
    const auto check_stretch = [&] {
      const ByteSpan bytes(stretch, stretch_end);
      sound &= !checks_utf8 || kernels::is_ascii(bytes) || kernels::is_utf8(text_of(bytes));
    };
    for (const StringView& view : views) {
      if (view.length <= StringView::kInlineBytes) {
        const Uint128 text = load<Uint128>(&view) >> 32;
        sound &= text >> (8 * view.length) == 0;
        inline_bits |= static_cast<uint64_t>(text) | static_cast<uint64_t>(text >> 64);
        continue;
      }
      if (!points_inside(view)) return false;
      const std::byte* bytes = data_[view.buffer].base_unchecked() + view.offset;
      sound &= load<uint32_t>(bytes) == view.prefix && (!checks_utf8 || (view.prefix & 0xC0) != 0x80);
      if (bytes != stretch_end) {
        check_stretch();
        stretch = bytes;
      }
      stretch_end = bytes + view.length;
    }
    check_stretch();
    if (!checks_utf8 || (inline_bits & kHighBits) == 0) return sound;
    return sound && std::ranges::all_of(views, [](const StringView& view) {
             return view.length > StringView::kInlineBytes || kernels::is_utf8({view.inline_data(), view.length});
           });
  }

  /// A copy with the views of null rows cleared and the padding zeroed. Throws for anything else that is wrong.
  Buffer repaired(std::span<const StringView> views, const Selection& rows, BitView valid, bool checks_utf8) const {
    Vector<StringView> copy;
    copy.append(views);
    if (valid) valid.for_each(false, [&](uint64_t i) { copy[i] = {}; });
    if (are_sound(copy, checks_utf8)) return copy.finish();
    for (uint64_t i = 0; i < copy.size(); ++i) {
      const ByteSpan bytes = follow(copy[i], rows[i]);
      if (checks_utf8 && !kernels::is_utf8(text_of(bytes))) reject("row {} is not valid UTF-8", rows[i]);
      if (bytes.size() >= StringView::kInlineBytes) continue;
      std::memset(reinterpret_cast<std::byte*>(&copy[i] + 1) - (StringView::kInlineBytes - bytes.size()), 0,
                  StringView::kInlineBytes - bytes.size());
    }
    return copy.finish();
  }

  void append_copies(const Selection& rows, BytesBuilder& out) const {
    const Bitmap valid = known_nulls(rows, out);
    uint64_t total = 0;
    for_each_view_block(rows, valid.view(), [&](std::span<const StringView> views, const Selection& block) {
      for (size_t i = 0; i < views.size(); ++i) {
        if (views[i].length > StringView::kInlineBytes && !points_inside(views[i])) follow(views[i], block[i]);
        total += views[i].length;
      }
    });
    out.expect_bytes(total, rows.size());
    for_each_view_block(rows, valid.view(), [&](std::span<const StringView> views, const Selection& block) {
      uint32_t lengths[kBlockRows];
      for (size_t i = 0; i < views.size(); ++i) lengths[i] = views[i].length;
      std::byte* to = out.room_for(kernels::sum({lengths, views.size()}));
      for (size_t i = 0; i < views.size(); to += lengths[i++]) {
        if (lengths[i] <= StringView::kInlineBytes) {
          std::memcpy(to, views[i].inline_data(), StringView::kInlineBytes);
        } else {
          std::memcpy(to, follow(views[i], block[i]).data(), lengths[i]);
        }
      }
      out.commit({lengths, views.size()}, false);
    });
  }

  ArrayPtr views_;  // As opaque values of 16 bytes.
  std::vector<StoredBytes> data_;
  ArrayPtr validity_;
};

}  // namespace

ArrayPtr offset_strings_array(TypePtr type, ArrayPtr offsets, StoredBytes bytes, ArrayPtr validity) {
  if (offsets->size() == 0) fail_corrupt("strings need at least one offset");
  return std::make_shared<OffsetStringsArray>(std::move(type), offsets, std::move(bytes), std::move(validity));
}

ArrayPtr view_strings_array(TypePtr type, uint64_t size, const StoredBytes& views, std::vector<StoredBytes> data,
                            ArrayPtr validity) {
  return std::make_shared<ViewStringsArray>(std::move(type), size, views, std::move(data), std::move(validity));
}

}  // namespace tailrace
