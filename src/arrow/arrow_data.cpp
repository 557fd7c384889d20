#include "arrow/arrow_data.h"

#include "array/plain.h"
#include "base/limits.h"

namespace tailrace {
namespace {

/// Makes the array for some rows of one node.
class Borrower {
 public:
  Borrower(const ArrowField& field, const ArrowData& data, RowRange rows)
      : field_(field), data_(data), type_(field.field.type), first_(data.offset + rows.begin), size_(rows.size()) {
    if (rows.end > data.length) {
      fail_corrupt("the Arrow array \"{}\" has {} values, expected {}", field.field.name, data.length, rows.end);
    }
  }

  ArrayPtr borrow() {
    // Without rows, even the one offset may be missing.
    if (size_ == 0 || type_->shape() == Shape::kNull) return null_array(type_, size_);
    if (data_.has_validity) validity_ = bits(bool_type(), 0, nullptr);
    switch (field_.layout) {
      case ArrowLayout::kBits: return bits(type_, 1, validity_);
      case ArrowLayout::kFixed: {
        const unsigned width = field_.field.width();
        return fixed_array(type_, size_, slots(1, width, size_), width, validity_);
      }
      case ArrowLayout::kFixedBinary: {
        const StoredBytes bytes = slots(1, type_->fixed_size, size_);
        return fixed_list_array(type_, size_, fixed_array(type_->element().type, bytes.size(), bytes, 1), validity_);
      }
      case ArrowLayout::kStrings:
        return offset_strings_array(type_, offsets(1, size_ + 1), data_.buffers[2], validity_);
      case ArrowLayout::kStringViews:
        return view_strings_array(type_, size_, slots(1, sizeof(StringView), size_),
                                  {data_.buffers.begin() + 2, data_.buffers.end()}, validity_);
      case ArrowLayout::kList: return list_array(type_, offsets(1, size_ + 1), whole_child(0), validity_);
      case ArrowLayout::kListView:
        return list_view_array(type_, offsets(1, size_), offsets(2, size_), whole_child(0), validity_);
      case ArrowLayout::kFixedList: return fixed_list_array(type_, size_, fixed_elements(), validity_);
      case ArrowLayout::kStruct: return struct_array(type_, size_, fields(), validity_);
      case ArrowLayout::kDictionary: return dictionary_array(type_, codes(), data_.dictionary);
      case ArrowLayout::kRunEnds: return run_end_array(type_, size_, first_, whole_child(0), whole_child(1));
      default: return null_array(type_, size_);
    }
  }

 private:
  /// The part of a buffer that holds `count` values from the first row on.
  StoredBytes slots(size_t buffer, uint64_t width, uint64_t count) const {
    return data_.buffers[buffer].slice(saturating_multiply(first_, width), saturating_multiply(count, width));
  }

  ArrayPtr bits(TypePtr type, size_t buffer, ArrayPtr validity) const {
    StoredBytes bytes = data_.buffers[buffer].slice(first_ / 8, ceil_div(first_ % 8 + size_, 8));
    return bool_array(std::move(type), size_, std::move(bytes), first_ % 8, std::move(validity));
  }

  ArrayPtr offsets(size_t buffer, uint64_t count) const {
    const NumberType number = offset_type(field_.field);
    return fixed_array(number_type(number), count, slots(buffer, width_of(number), count), width_of(number));
  }

  ArrayPtr codes() const {
    const NumberType number = *field_.field.form.dictionary;
    const unsigned width = width_of(number);
    return fixed_array(number_type(number, validity_ != nullptr), size_, slots(1, width, size_), width, validity_);
  }

  ArrayPtr child(size_t index, RowRange rows) const {
    return borrow_array(field_.children[index], data_.children[index], rows);
  }

  ArrayPtr whole_child(size_t index) const { return child(index, {0, data_.children[index].length}); }

  std::vector<ArrayPtr> fields() const {
    std::vector<ArrayPtr> arrays(field_.children.size());
    for (size_t i = 0; i < arrays.size(); ++i) arrays[i] = child(i, {first_, first_ + size_});
    // Arrow allows the two parts of a variant in either order.
    if (type_->kind == Kind::kVariant && field_.children[0].field.name == "value") std::swap(arrays[0], arrays[1]);
    return arrays;
  }

  ArrayPtr fixed_elements() const {
    const uint64_t each = type_->fixed_size;
    return child(0, {saturating_multiply(first_, each), saturating_multiply(first_ + size_, each)});
  }

  const ArrowField& field_;
  const ArrowData& data_;
  const TypePtr& type_;
  uint64_t first_;  // In the node's own buffers.
  uint64_t size_;
  ArrayPtr validity_;
};

}  // namespace

uint64_t checked_count(int64_t count, const char* what) {
  if (count < 0) fail_corrupt("the {} of an Arrow array is {}", what, count);
  if (static_cast<uint64_t>(count) > limits::kRows) {
    fail(ErrorCode::kLimit, "the {} of an Arrow array is {}, above the limit of {}", what, count, limits::kRows);
  }
  return count;
}

ArrayPtr borrow_array(const ArrowField& field, const ArrowData& data, RowRange rows) {
  return Borrower(field, data, rows).borrow();
}

}  // namespace tailrace
