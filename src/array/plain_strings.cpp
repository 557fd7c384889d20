// The plain array of strings with offsets.
#include "array/bytes_builder.h"
#include "array/offsets.h"
#include "array/plain.h"
#include "array/validity.h"
#include "kernels/integers.h"
#include "kernels/strings.h"

namespace tailrace {
namespace {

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
    const bool dense = worth_sharing(rows);
    if (dense) bytes_.read(span.begin, span.size());  // At once, rather than row by row.
    const bool shares = dense && out.can_share(span.size()) && bytes_.is_worth_sharing(span.size());
    const Buffer spanned = shares ? bytes_.share(span.begin, span.size()) : Buffer();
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
    const bool as_stored = stored_width == width && bytes_.is_resident() && bytes_.is_worth_sharing(span.size()) &&
                           (!narrow || span.end <= INT32_MAX);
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
      if (!kernels::subtract(offsets + 1, offsets, count, lengths) || offsets[count] > column.data[0].size()) {
        return false;
      }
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

}  // namespace

ArrayPtr offset_strings_array(TypePtr type, ArrayPtr offsets, StoredBytes bytes, ArrayPtr validity) {
  if (offsets->size() == 0) fail_corrupt("strings need at least one offset");
  return std::make_shared<OffsetStringsArray>(std::move(type), offsets, std::move(bytes), std::move(validity));
}

}  // namespace tailrace
