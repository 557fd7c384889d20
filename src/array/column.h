// Decoded values, laid out as Arrow lays them out.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/bitmap.h"
#include "types/type.h"

namespace tailrace {

/// Arrow's and Vortex's view of a string.
struct StringView {
  static constexpr uint32_t kInlineBytes = 12;

  uint32_t length;
  uint32_t prefix;  ///< A string of up to kInlineBytes starts here, and is padded with zeros.
  uint32_t buffer;
  uint32_t offset;

  const char* inline_data() const { return reinterpret_cast<const char*>(this) + sizeof(length); }
};

struct Dictionary;

/// Valid Arrow, with no offset of its own, in the form of the Field that it was decoded for. Copies share the buffers.
/// Every buffer is aligned for its values, but may be borrowed, and then has no slack after it.
/// A null row holds arbitrary values that are safe to read; a null list is empty.
struct Column {
  uint64_t size = 0;
  uint64_t null_count = 0;

  /// Empty if no row is null, or if the type is Null. A struct's nulls are also in its nullable children.
  Buffer validity;

  /// The bits of booleans; fixed-width values; the views of strings; the sizes of list views; a dictionary's codes.
  Buffer values;

  /// `size + 1` signed offsets, of 32 or 64 bits. Those of a list run from 0 to its child's size, also for list views.
  /// Those of strings count from the start of `data[0]`, and need not begin at 0.
  Buffer offsets;

  /// The bytes of strings: one buffer with offsets, and any number with views.
  std::vector<Buffer> data;

  /// How the strings are laid out, which is never kAny.
  BytesLayout layout = BytesLayout::kOffsets32;

  /// A struct's fields, or the elements of any list. The bytes of a fixed-size binary are `children[0].values`.
  std::vector<Column> children;

  /// Present if the form asked for a dictionary. Then only `validity` and `values` are used.
  std::shared_ptr<const Dictionary> dictionary;

  /// Has no bytes if `validity` is empty.
  BitView valid_bits() const { return validity.empty() ? BitView() : BitView(validity.data(), 0, size); }
  bool is_valid(uint64_t row) const { return null_count == 0 || (!validity.empty() && valid_bits()[row]); }

  /// The values of a boolean column.
  BitView bits() const { return {values.data(), 0, size}; }

  /// For a few rows. Loops use visit_strings(), which looks at the layout once.
  std::string_view string_at(uint64_t row) const;

  /// One of the `size + 1` offsets, whichever their width.
  uint64_t offset_at(uint64_t index) const {
    return offsets.size() >= (size + 1) * 8 ? offsets.as<uint64_t>()[index] : offsets.as<uint32_t>()[index];
  }
};

/// A number above 0 that is never given again in this process.
uint64_t next_unique_id();

/// Entries that codes refer to. They may be null, repeated or unused.
struct Dictionary {
  /// Stands for the entries, whatever their form, and is never used again in this process. Outputs key caches by it.
  uint64_t id = 0;
  Column values;
};

template <class Offset>
struct OffsetStrings {
  const Offset* offsets;
  const char* data;

  uint32_t length(uint64_t row) const { return static_cast<uint32_t>(offsets[row + 1] - offsets[row]); }
  std::string_view operator[](uint64_t row) const { return {data + offsets[row], length(row)}; }
};

struct ViewStrings {
  const StringView* views;
  const Buffer* buffers;

  uint32_t length(uint64_t row) const { return views[row].length; }
  std::string_view operator[](uint64_t row) const {
    const StringView& view = views[row];
    if (view.length <= StringView::kInlineBytes) return {view.inline_data(), view.length};
    return {reinterpret_cast<const char*>(buffers[view.buffer].data()) + view.offset, view.length};
  }
};

/// Of fixed-size binary.
struct FixedStrings {
  const char* data;
  uint32_t size;

  FixedStrings(const Column& column, uint32_t value_size)
      : data(reinterpret_cast<const char*>(column.children[0].values.data())), size(value_size) {}

  std::string_view operator[](uint64_t row) const { return {data + row * size, size}; }
};

/// Calls `visit(strings)` with the accessor for the column's layout.
template <class Visit>
decltype(auto) visit_strings(const Column& column, Visit&& visit) {
  if (column.layout == BytesLayout::kViews) {
    return visit(ViewStrings{column.values.as<StringView>().data(), column.data.data()});
  }
  const auto* data = reinterpret_cast<const char*>(column.data[0].data());
  if (column.layout == BytesLayout::kOffsets32) {
    return visit(OffsetStrings<int32_t>{column.offsets.as<int32_t>().data(), data});
  }
  return visit(OffsetStrings<int64_t>{column.offsets.as<int64_t>().data(), data});
}

}  // namespace tailrace
