// The plain array of strings as views.
#include "array/bytes_builder.h"
#include "array/plain.h"
#include "array/validity.h"
#include "kernels/integers.h"
#include "kernels/strings.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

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
    if (!out.accepts(BytesLayout::kViews) || !resident || !worth_sharing(rows) || !may_keep_data(rows)) {
      return append_copies(rows, out);
    }
    Column column{.size = rows.size(), .layout = BytesLayout::kViews};
    column.values = decode(*views_, rows, {.type = views_->type()}).values;
    column.data = resident_buffers();
    if (!are_sound(column.values.as<StringView>(), out.checks_utf8())) {
      column.values = repaired(column.values.as<StringView>(), rows, known_nulls(rows, out).view(), out.checks_utf8());
    }
    out.append_borrowed(std::move(column));
  }

  uint64_t variable_bytes(const Selection& rows, Measure) const override {
    const Bitmap valid = validity(rows);
    uint64_t total = 0;
    for_each_view_block(rows, valid.view(),
                        [&](std::span<const StringView> views, const Selection&) { total += sum_lengths(views); });
    return total;
  }

 private:
  /// Whether the rows' strings are enough of the data for their views to keep all of it alive.
  bool may_keep_data(const Selection& rows) const {
    const auto is_worth_sharing = [&](double share) {
      return std::ranges::all_of(data_, [&](const StoredBytes& buffer) {
        return buffer.is_worth_sharing(static_cast<uint64_t>(share * buffer.size()));
      });
    };
    if (rows.size() == size() || is_worth_sharing(0)) return true;
    uint64_t data_bytes = 0;
    for (const StoredBytes& buffer : data_) data_bytes += buffer.size();
    return is_worth_sharing(std::min(static_cast<double>(variable_bytes(rows, Measure::kExact)) / data_bytes, 1.0));
  }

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
    constexpr uint64_t kMostBridgedBytes = 256;
    bool sound = true;
    uint64_t inline_bits = 0;
    // Writers lay strings end to end, so their text is checked in stretches, which bridge the rows that are left out.
    // A row of a valid stretch is valid unless it starts or ends inside a character.
    uint32_t buffer = 0;
    ByteSpan data;
    RowRange stretch;
    const auto check_stretch = [&] {
      const ByteSpan bytes = data.subspan(stretch.begin, stretch.size());
      sound &= !checks_utf8 || kernels::is_ascii(bytes) || kernels::is_utf8(text_of(bytes));
    };
    const auto splits_character = [&](uint64_t at) {
      return checks_utf8 && (data[at] & std::byte{0xC0}) == std::byte{0x80};
    };
    for (const StringView& view : views) {
      if (view.length <= StringView::kInlineBytes) {
        const Uint128 text = load<Uint128>(&view) >> 32;
        sound &= text >> (8 * view.length) == 0;
        inline_bits |= static_cast<uint64_t>(text) | static_cast<uint64_t>(text >> 64);
        continue;
      }
      if (view.buffer != buffer || view.offset - stretch.end > kMostBridgedBytes || data.empty()) {
        check_stretch();
        if (!points_inside(view)) return false;
        buffer = view.buffer;
        data = data_[buffer].read(0, std::min<uint64_t>(data_[buffer].size(), INT32_MAX));
        stretch = {view.offset, view.offset};
      }
      if (uint64_t{view.offset} + view.length > data.size()) return false;
      sound &= load<uint32_t>(&data[view.offset]) == view.prefix && !splits_character(view.offset) &&
               !splits_character(stretch.end);
      stretch.end = uint64_t{view.offset} + view.length;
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
    uint64_t longest_buffer = StringView::kInlineBytes;
    for (const StoredBytes& buffer : data_) longest_buffer = std::max(longest_buffer, buffer.size());
    const std::vector<Buffer> buffers = resident_buffers();
    uint64_t total = 0;
    for_each_view_block(rows, valid.view(), [&](std::span<const StringView> views, const Selection& block) {
      const uint64_t bytes = sum_lengths(views);
      // Views may overlap, but lengths that could be rubbish are looked at before they are allocated for.
      for (size_t i = 0; bytes > longest_buffer && i < views.size(); ++i) follow(views[i], block[i]);
      total += bytes;
    });
    out.expect_bytes(total, rows.size());
    for_each_view_block(rows, valid.view(), [&](std::span<const StringView> views, const Selection& block) {
      uint32_t lengths[kBlockRows];
      for (size_t i = 0; i < views.size(); ++i) lengths[i] = views[i].length;
      std::byte* to = out.room_for(kernels::sum({lengths, views.size()}));
      if (!kernels::copy_viewed(views.data(), views.size(), buffers, to)) {
        // This way reads the pages that are missing, or says what is wrong.
        for (size_t i = 0; i < views.size(); to += lengths[i++]) {
          copy_bytes(to, follow(views[i], block[i]).data(), lengths[i]);
        }
      }
      out.commit({lengths, views.size()}, false);
    });
  }

  static uint64_t sum_lengths(std::span<const StringView> views) {
    uint64_t total = 0;
    for (const StringView& view : views) total += view.length;
    return total;
  }

  /// All of the data buffers, or none.
  std::vector<Buffer> resident_buffers() const {
    std::vector<Buffer> buffers;
    if (!std::ranges::all_of(data_, &StoredBytes::is_resident)) return buffers;
    buffers.reserve(data_.size());
    for (const StoredBytes& buffer : data_) buffers.push_back(buffer.all());
    return buffers;
  }

  ArrayPtr views_;  // As opaque values of 16 bytes.
  std::vector<StoredBytes> data_;
  ArrayPtr validity_;
};

}  // namespace

ArrayPtr view_strings_array(TypePtr type, uint64_t size, const StoredBytes& views, std::vector<StoredBytes> data,
                            ArrayPtr validity) {
  return std::make_shared<ViewStringsArray>(std::move(type), size, views, std::move(data), std::move(validity));
}

}  // namespace tailrace
