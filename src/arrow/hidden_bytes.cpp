#include "arrow/hidden_bytes.h"

#include "arrow/arrow_field.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

// Below, `shown` has a bit for each row, which is set unless the row or a parent is null. Without bytes, it hides none.

void clear_hidden_bits(Column& column, BitView shown) {
  if (!shown) return;
  Bitmap bits(column.bits());
  bits.and_with(shown);
  column.values = bits.finish();
}

void clear_hidden_slots(Buffer& values, uint64_t width, BitView shown) {
  if (!shown) return;
  std::byte hidden{0};
  shown.for_each(false, [&](uint64_t row) {
    for (const std::byte byte : values.span().subspan(row * width, width)) hidden |= byte;
  });
  if (hidden == std::byte{0}) return;
  Vector<std::byte> copy;
  copy.append(values.span());
  shown.for_each(false, [&](uint64_t row) { std::memset(&copy[row * width], 0, width); });
  values = copy.finish();
}

/// Makes offsets start at 0, and drops the bytes before the first row and after the last.
template <class Offset>
void trim_offset_strings(Column& strings) {
  const std::span<const Offset> stored = strings.offsets.as<Offset>();
  const uint64_t first = stored[0];
  strings.data[0] = strings.data[0].slice(first, stored[strings.size] - first);
  if (first == 0) return;
  Vector<Offset> offsets;
  offsets.append(stored);
  kernels::add_constant(offsets.data(), strings.size + 1, sizeof(Offset), 0 - first);
  strings.offsets = offsets.finish();
}

template <class Offset>
void clear_hidden_strings(Column& strings, BitView shown) {
  const std::span<const Offset> stored = strings.offsets.as<Offset>();
  uint64_t hidden_bytes = 0;
  if (shown) shown.for_each(false, [&](uint64_t row) { hidden_bytes += stored[row + 1] - stored[row]; });
  if (hidden_bytes == 0) return trim_offset_strings<Offset>(strings);

  Vector<Offset> offsets(strings.size + 1, 0);
  Vector<std::byte> bytes;
  bytes.reserve(stored[strings.size] - stored[0] - hidden_bytes);
  for (uint64_t row = 0; row < strings.size; ++row) {
    if (shown[row]) bytes.append(strings.data[0].span().subspan(stored[row], stored[row + 1] - stored[row]));
    offsets[row + 1] = static_cast<Offset>(bytes.size());
  }
  strings.offsets = offsets.finish();
  strings.data[0] = bytes.finish();
}

/// Whether every byte of the data buffers belongs to a view, as far as one pass can tell.
bool views_cover_data(const Column& strings) {
  std::vector<uint64_t> covered(strings.data.size());  // For each buffer, how far its strings reach without a gap.
  for (const StringView& view : strings.values.as<StringView>()) {
    if (view.length <= StringView::kInlineBytes || view.offset > covered[view.buffer]) continue;
    covered[view.buffer] = std::max(covered[view.buffer], uint64_t{view.offset} + view.length);
  }
  return std::ranges::equal(covered, strings.data, {}, {}, &Buffer::size);
}

/// Copies the strings that views refer to into buffers of their own.
void copy_viewed_strings(Column& strings) {
  Vector<StringView> views;
  views.append(strings.values.as<StringView>());
  uint64_t needed = 0;
  for (const StringView& view : views) needed += view.length > StringView::kInlineBytes ? view.length : 0;

  std::vector<Buffer> data;
  Vector<std::byte> bytes;
  for (StringView& view : views) {
    if (view.length <= StringView::kInlineBytes) continue;
    if (bytes.size() + view.length > INT32_MAX) data.push_back(bytes.finish());
    if (bytes.empty()) bytes.reserve(std::min<uint64_t>(needed, INT32_MAX));
    const ByteSpan string = strings.data[view.buffer].span().subspan(view.offset, view.length);
    view.buffer = data.size();
    view.offset = bytes.size();
    bytes.append(string);
    needed -= view.length;
  }
  if (!bytes.empty()) data.push_back(bytes.finish());
  strings.values = views.finish();
  strings.data = std::move(data);
}

/// Which elements of lists are shown. A null list is mostly empty, but one of a fixed size never is.
Bitmap shown_elements(const Column& lists, const Type& type, BitView shown) {
  Bitmap elements;
  if (!shown) return elements;
  const auto start_of = [&](uint64_t row) {
    return type.kind == Kind::kFixedList ? row * type.fixed_size : lists.offset_at(row);
  };
  shown.for_each(false, [&](uint64_t row) {
    if (start_of(row) == start_of(row + 1)) return;
    if (elements.empty()) elements.resize(lists.children[0].size, true);
    elements.fill(start_of(row), start_of(row + 1), false);
  });
  return elements;
}

void clear_hidden(Column& column, const Field& field, BitView parents_shown) {
  const Bitmap shown_rows = both_valid(column.validity.empty() ? Bitmap() : Bitmap(column.valid_bits()), parents_shown);
  const BitView shown = shown_rows.view();
  const Type& type = *field.type;
  switch (layout_of(field)) {
    case ArrowLayout::kBits: return clear_hidden_bits(column, shown);
    case ArrowLayout::kFixed: return clear_hidden_slots(column.values, field.width(), shown);
    case ArrowLayout::kFixedBinary: return clear_hidden_slots(column.children[0].values, type.fixed_size, shown);
    case ArrowLayout::kDictionary: return clear_hidden_slots(column.values, width_of(*field.form.dictionary), shown);
    case ArrowLayout::kStrings:
      if (column.layout == BytesLayout::kOffsets32) return clear_hidden_strings<int32_t>(column, shown);
      return clear_hidden_strings<int64_t>(column, shown);
    case ArrowLayout::kStringViews:
      clear_hidden_slots(column.values, sizeof(StringView), shown);
      if (!views_cover_data(column)) copy_viewed_strings(column);
      return;
    case ArrowLayout::kList:
    case ArrowLayout::kListView:
    case ArrowLayout::kFixedList:
      return clear_hidden(column.children[0], type.element(), shown_elements(column, type, shown).view());
    case ArrowLayout::kStruct:
      for (size_t i = 0; i < type.fields.size(); ++i) clear_hidden(column.children[i], type.fields[i], shown);
      return;
    default: return;
  }
}

}  // namespace

void clear_hidden_bytes(Column& column, const Field& field) { clear_hidden(column, field, {}); }

}  // namespace tailrace
