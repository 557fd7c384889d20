#include "array/builder.h"

#include "array/bytes_builder.h"
#include "array/dictionary_builder.h"
#include "kernels/gather.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

class NullBuilder final : public Builder {
 public:
  NullBuilder(const Field& field, uint64_t expected_rows) : Builder(field, expected_rows) {}

  void append_placeholders(uint64_t count) override { advance(count); }
  void append_gathered(const Column&, std::span<const uint32_t> indices) override { advance(indices.size()); }
  void append_values_of(const Array&, const Selection& rows) override { advance(rows.size()); }

 private:
  void finish_values(Column&) override {}
};

Bitmap gather_bitmap(const Buffer& bits, std::span<const uint32_t> indices) {
  Bitmap gathered = Bitmap::uninitialized(indices.size());
  kernels::gather_bits(bits.data(), 0, indices, gathered.words());
  return gathered;
}

/// Appends the elements of `source` that `range_at(row)` gives for each row.
template <class RangeAt>
void append_element_ranges(const Column& source, uint64_t rows, const RangeAt& range_at, Builder& out) {
  if (source.size > UINT32_MAX) fail(ErrorCode::kLimit, "a dictionary of lists has over 2^32 elements");
  Vector<uint32_t> indices;
  for (uint64_t row = 0; row < rows; ++row) {
    const RowRange range = range_at(row);
    uint32_t* added = indices.extend(range.size());
    for (uint64_t i = 0; i < range.size(); ++i) added[i] = range.begin + i;
  }
  append_gathered_rows(source, indices, out);
}

}  // namespace

std::unique_ptr<Builder> Builder::make(const Field& field, uint64_t expected_rows) {
  if (field.form.dictionary) return make_dictionary_builder(field, expected_rows);
  switch (field.type->shape()) {
    case Shape::kNull: return std::make_unique<NullBuilder>(field, expected_rows);
    case Shape::kBits: return std::make_unique<BitsBuilder>(field, expected_rows);
    case Shape::kFixed: return std::make_unique<FixedBuilder>(field, expected_rows);
    case Shape::kBytes: return std::make_unique<BytesBuilder>(field, expected_rows);
    case Shape::kList: return std::make_unique<ListBuilder>(field, expected_rows);
    default: return std::make_unique<ChildrenBuilder>(field, expected_rows);
  }
}

void Builder::mark_nulls(BitView valid) {
  if (!valid) return;
  if (validity_.size() < size_ + valid.size()) validity_.resize(size_ + valid.size(), true);
  validity_.and_with(valid, size_);
}

BitView Builder::pending_validity(uint64_t count) {
  if (validity_.size() <= size_) return {};
  if (validity_.size() < size_ + count) validity_.resize(size_ + count, true);
  return validity_.view().slice(size_, count);
}

const Field& Builder::gather_form() const {
  if (!gather_form_) {
    gather_form_ = transform_fields(field_, [](Field& part) {
      // Views are gathered without touching their bytes.
      part.form = {.bytes = part.form.bytes == BytesLayout::kViews ? BytesLayout::kViews : BytesLayout::kAny,
                   .list = ListLayout::kOffsets64,
                   .decimal_width = part.form.decimal_width};
    });
  }
  return *gather_form_;
}

Column Builder::finish() {
  Column column{.size = size_};
  if (field_.type->shape() == Shape::kNull && !field_.form.dictionary) {
    column.null_count = size_;
  } else if (field_.type->nullable && !validity_.empty()) {
    validity_.resize(size_, true);
    column.null_count = size_ - validity_.view().count_set();
    if (column.null_count != 0) column.validity = validity_.finish();
  }
  finish_values(column);
  if (store_mode_ == StoreMode::kNonTemporal) kernels::finish_streaming();
  return column;
}

uint64_t Builder::extrapolate(uint64_t amount, uint64_t rows) const {
  // The first rows may be unlike the rest, so the guess is capped.
  constexpr uint64_t kMostGuessed = 32 * kMiB;
  if (rows == 0 || rows >= expected_rows_) return amount;
  const uint64_t guessed = saturating_multiply(amount + amount / 8, expected_rows_ - rows) / rows;
  return saturating_add(amount, std::min(guessed, kMostGuessed));
}

void BitsBuilder::append(BitView bits) {
  bits_.append(bits);
  advance(bits.size());
}

void BitsBuilder::append(Bitmap bits) {
  if (!bits_.empty()) return append(bits.view());
  advance(bits.size());
  bits_ = std::move(bits);
}

void BitsBuilder::append_gathered(const Column& source, std::span<const uint32_t> indices) {
  append(gather_bitmap(source.values, indices));
}

FixedSpan FixedBuilder::extend(uint64_t count) {
  const uint64_t position = size();
  advance(count);
  if (external_) return {external_ + position * width_, width_};
  values_.reserve(saturating_multiply(expected_rows(), width_));
  if (!borrowed_.empty()) values_.append(std::exchange(borrowed_, {}).span());
  return {values_.extend(saturating_multiply(count, width_)), width_};
}

void FixedBuilder::append_read(const Array& array, const Selection& rows) {
  fill_for(store_mode(), extend(rows.size()), rows.size(), rows[0],
           [&](uint64_t position, uint64_t count, FixedSpan to) { array.read_fixed(rows.slice(position, count), to); });
}

void FixedBuilder::append_borrowed(Buffer values) {
  const uint64_t count = values.size() / width_;
  if (size() != 0 || external_) return copy_bytes(extend(count).data, values.data(), values.size());
  borrowed_ = std::move(values);
  advance(count);
}

void FixedBuilder::append_placeholders(uint64_t count) { std::memset(extend(count).data, 0, count * width_); }

void FixedBuilder::append_gathered(const Column& source, std::span<const uint32_t> indices) {
  kernels::gather(source.values.data(), source.size, width_, indices, 0, extend(indices.size()).data);
}

void FixedBuilder::finish_values(Column& column) {
  if (borrowed_.empty()) values_.reserve(0);
  column.values = borrowed_.empty() ? values_.finish() : std::move(borrowed_);
}

bool ListBuilder::is_wide() const {
  return field().form.list == ListLayout::kOffsets64 || field().form.list == ListLayout::kViews64;
}

template <class Offset>
void ListBuilder::append_offsets(std::span<const uint32_t> sizes) {
  if (offsets_.empty()) {
    offsets_.reserve((expected_rows() + 1) * sizeof(Offset));
    store(offsets_.extend(sizeof(Offset)), Offset{0});
  }
  auto* ends = reinterpret_cast<Offset*>(offsets_.extend(sizes.size() * sizeof(Offset)));
  kernels::prefix_sum(sizes, static_cast<Offset>(element_count_), ends);
}

Builder& ListBuilder::append_sizes(std::span<const uint32_t> sizes) {
  const uint64_t elements = element_count_ + kernels::sum(sizes);
  if (!is_wide() && elements > INT32_MAX) throw Overflow("lists of over 2^31 elements do not fit 32-bit offsets");
  is_wide() ? append_offsets<uint64_t>(sizes) : append_offsets<uint32_t>(sizes);
  element_count_ = elements;
  advance(sizes.size());
  if (!elements_) {
    elements_ = make(field().type->element(), extrapolate(elements, size()));
    elements_->set_store_mode(store_mode());
  }
  return *elements_;
}

void ListBuilder::append_placeholders(uint64_t count) { append_sizes(Vector<uint32_t>(count, 0)); }

void ListBuilder::append_gathered(const Column& source, std::span<const uint32_t> indices) {
  const BitView valid = pending_validity(indices.size());
  Vector<uint32_t> sizes(indices.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    sizes[i] = valid && !valid[i] ? 0 : source.offset_at(indices[i] + 1) - source.offset_at(indices[i]);
  }
  const auto range_at = [&](uint64_t i) {
    const uint64_t first = source.offset_at(indices[i]);
    return RowRange{first, first + sizes[i]};
  };
  append_element_ranges(source.children[0], indices.size(), range_at, append_sizes(sizes));
}

void ListBuilder::finish_values(Column& column) {
  column.children.push_back(append_sizes({}).finish());
  column.offsets = offsets_.finish();
  if (field().form.list != ListLayout::kViews32 && field().form.list != ListLayout::kViews64) return;
  visit_unsigned(is_wide() ? 8 : 4, [&]<class Offset>() {
    const auto offsets = column.offsets.as<Offset>();
    Vector<Offset> sizes(column.size);
    for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = offsets[i + 1] - offsets[i];
    column.values = sizes.finish();
  });
}

ChildrenBuilder::ChildrenBuilder(const Field& field, uint64_t expected_rows)
    : Builder(field, expected_rows),
      values_per_row_(field.type->shape() == Shape::kStruct ? 1 : field.type->fixed_size) {
  children_.reserve(field.type->fields.size());
  for (const Field& child : field.type->fields) {
    children_.push_back(make(child, saturating_multiply(expected_rows, values_per_row_)));
  }
}

void ChildrenBuilder::set_store_mode(StoreMode store_mode) {
  for (const auto& child : children_) child->set_store_mode(store_mode);
}

void ChildrenBuilder::begin_rows(uint64_t count) {
  if (const BitView valid = pending_validity(count)) {
    if (field().type->shape() == Shape::kStruct) {
      for (const auto& child : children_) child->mark_nulls(valid);
    } else if (!field().type->element().type->nullable) {
      // Arrow allows nulls under a null row even there. These marks excuse them, and are then dropped.
      Bitmap elements(count * values_per_row_, true);
      valid.for_each(false,
                     [&](uint64_t row) { elements.fill(row * values_per_row_, (row + 1) * values_per_row_, false); });
      child(0).mark_nulls(elements.view());
    }
  }
  advance(count);
}

void ChildrenBuilder::append_placeholders(uint64_t count) {
  begin_rows(count);
  for (const auto& child : children_) child->append_placeholders(count * values_per_row_);
}

void ChildrenBuilder::append_gathered(const Column& source, std::span<const uint32_t> indices) {
  begin_rows(indices.size());
  if (field().type->shape() == Shape::kStruct) {
    for (size_t i = 0; i < children_.size(); ++i) append_gathered_rows(source.children[i], indices, child(i));
    return;
  }
  const Field& element = field().type->element();
  if (element.type->shape() == Shape::kFixed && !element.form.dictionary && source.children[0].validity.empty()) {
    // Each row, such as a vector or a UUID, is one run of bytes.
    const uint64_t row_bytes = values_per_row_ * element.width();
    std::byte* out = child(0).as<FixedBuilder>().extend(indices.size() * values_per_row_).data;
    for (size_t i = 0; i < indices.size(); ++i) {
      copy_bytes(out + i * row_bytes, source.children[0].values.data() + indices[i] * row_bytes, row_bytes);
    }
    return;
  }
  const auto range_at = [&](uint64_t i) {
    return RowRange{indices[i] * values_per_row_, (indices[i] + uint64_t{1}) * values_per_row_};
  };
  append_element_ranges(source.children[0], indices.size(), range_at, child(0));
}

void ChildrenBuilder::finish_values(Column& column) {
  column.children.reserve(children_.size());
  for (const auto& child : children_) column.children.push_back(child->finish());
}

void append_gathered_rows(const Column& source, std::span<const uint32_t> indices, Builder& out) {
  if (indices.empty()) return;
  if (!source.validity.empty()) out.mark_nulls(gather_bitmap(source.validity, indices).view());
  out.append_gathered(source, indices);
}

}  // namespace tailrace
