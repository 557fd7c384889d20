// Builders: the destinations that arrays decode into, one kind for each Shape.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "array/array.h"
#include "base/assert.h"
#include "kernels/strings.h"

namespace tailrace {

/// Gathers rows in the form of one Field.
///
/// Nulls come first: whoever knows of any (the array, a mask above it, a parent struct) marks them for the rows about
/// to be appended, and then the values follow. So a decoder can see which rows to skip before it follows a code or a
/// view.
class Builder {
 public:
  /// `field` must outlive the builder. Room for `expected_rows` is allocated when the first value is written.
  static std::unique_ptr<Builder> make(const Field& field, uint64_t expected_rows);

  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  virtual ~Builder() = default;

  const Field& field() const { return field_; }
  uint64_t size() const { return size_; }

  /// Called before the first append. Builders of nested values pass it on.
  virtual void set_store_mode(StoreMode store_mode) { store_mode_ = store_mode; }
  StoreMode store_mode() const { return store_mode_; }

  /// The builder for the field's shape, such as `as<BytesBuilder>()`.
  template <class Derived>
  Derived& as() {
    TAILRACE_ASSERT(dynamic_cast<Derived*>(this) != nullptr);
    return static_cast<Derived&>(*this);
  }

  /// Makes null those of the next `valid.size()` rows whose bit is clear. A view without bytes marks nothing.
  void mark_nulls(BitView valid);

  /// What has been marked for the next `count` rows; without bytes if nothing has. Good until the next mark.
  BitView pending_validity(uint64_t count);

  /// Appends values that are safe to read, for rows that have been marked null.
  virtual void append_placeholders(uint64_t count) = 0;

  /// Appends the values, but not the nulls, at `indices` of a column in the form of gather_form().
  /// The indices are in range, and may repeat and come in any order.
  virtual void append_gathered(const Column& source, std::span<const uint32_t> indices) = 0;

  /// The form that append_gathered() takes. It has no dictionaries, and cannot overflow.
  virtual const Field& gather_form() const;

  /// Appends values as Array::append_values() does. A builder of dictionaries steps in here.
  virtual void append_values_of(const Array& array, const Selection& rows) { array.append_values(rows, *this); }

  /// Can be called once. The nulls of a field that is not nullable, which lie under a null parent, are dropped.
  Column finish();

 protected:
  Builder(const Field& field, uint64_t expected_rows) : field_(field), expected_rows_(expected_rows) {}

  /// Fills in all but the size and the validity.
  virtual void finish_values(Column& column) = 0;

  void advance(uint64_t count) { size_ += count; }
  uint64_t expected_rows() const { return expected_rows_; }

  /// How much of something to make room for, given that the first `rows` rows need `amount` of it.
  uint64_t extrapolate(uint64_t amount, uint64_t rows) const;

 private:
  const Field& field_;
  uint64_t expected_rows_;
  uint64_t size_ = 0;
  StoreMode store_mode_ = StoreMode::kCached;
  Bitmap validity_;  // Reaches as far as the last mark.
  mutable std::optional<Field> gather_form_;
};

class BitsBuilder final : public Builder {
 public:
  BitsBuilder(const Field& field, uint64_t expected_rows) : Builder(field, expected_rows) {}

  void append(BitView bits);
  void append(Bitmap bits);
  void append_placeholders(uint64_t count) override { append(Bitmap(count, false)); }
  void append_gathered(const Column& source, std::span<const uint32_t> indices) override;

  /// In place of finish(), for a caller that wants only the values.
  Bitmap release_bits() { return std::move(bits_); }

 private:
  void finish_values(Column& column) override { column.values = bits_.finish(); }

  Bitmap bits_;
};

class FixedBuilder final : public Builder {
 public:
  FixedBuilder(const Field& field, uint64_t expected_rows) : Builder(field, expected_rows), width_(field.width()) {}

  /// Writes into the caller's memory, which has room for all that will be appended.
  FixedBuilder(const Field& field, FixedSpan out) : Builder(field, 0), width_(out.width), external_(out.data) {}

  unsigned width() const { return width_; }

  /// Adds `count` rows, and returns where the caller writes their values.
  FixedSpan extend(uint64_t count);

  /// Appends what Array::read_fixed() gives.
  void append_read(const Array& array, const Selection& rows);

  /// Appends finished values. If they stay the only ones, they are never copied.
  void append_borrowed(Buffer values);

  void append_placeholders(uint64_t count) override;
  void append_gathered(const Column& source, std::span<const uint32_t> indices) override;

 private:
  void finish_values(Column& column) override;

  unsigned width_;
  std::byte* external_ = nullptr;
  Buffer borrowed_;
  Vector<std::byte> values_;
};

/// For any list: the caller appends the rows' sizes here, and their elements to elements().
class ListBuilder final : public Builder {
 public:
  ListBuilder(const Field& field, uint64_t expected_rows) : Builder(field, expected_rows) {}

  /// Appends rows of the given sizes, in which null rows are empty, and returns the builder that takes their elements.
  Builder& append_sizes(std::span<const uint32_t> sizes);

  void append_placeholders(uint64_t count) override;
  void append_gathered(const Column& source, std::span<const uint32_t> indices) override;

 private:
  void finish_values(Column& column) override;
  bool is_wide() const;
  template <class Offset>
  void append_offsets(std::span<const uint32_t> sizes);

  uint64_t element_count_ = 0;
  Vector<std::byte> offsets_;
  std::unique_ptr<Builder> elements_;  // Made at the first append, which tells how many to expect.
};

/// For a struct, and for a fixed-size list, whose one child has `fixed_size` values for each row.
class ChildrenBuilder final : public Builder {
 public:
  ChildrenBuilder(const Field& field, uint64_t expected_rows);

  void set_store_mode(StoreMode store_mode) override;

  /// Adds `count` rows, and passes their nulls on to a struct's fields. The caller then appends to every child.
  void begin_rows(uint64_t count);
  Builder& child(size_t index) { return *children_[index]; }

  void append_placeholders(uint64_t count) override;
  void append_gathered(const Column& source, std::span<const uint32_t> indices) override;

 private:
  void finish_values(Column& column) override;

  uint64_t values_per_row_;
  std::vector<std::unique_ptr<Builder>> children_;
};

/// Appends the rows at `indices` of `source`, nulls included. See Builder::append_gathered().
void append_gathered_rows(const Column& source, std::span<const uint32_t> indices, Builder& out);

/// Fills `count` values at `out` by calls of `fill(position, count, to)`. For non-temporal stores, they are put
/// together in the L1 cache, a part at a time, and streamed from there. Parts end where `first + position` is a round
/// number.
template <class Fill>
void fill_for(StoreMode store_mode, FixedSpan out, uint64_t count, uint64_t first, const Fill& fill) {
  alignas(64) std::byte part[16 * kKiB];
  const uint64_t part_rows = sizeof(part) / out.width;
  if (store_mode == StoreMode::kCached || count < part_rows / 2) return fill(0, count, out);
  for (uint64_t position = 0; position < count;) {
    const uint64_t rows = std::min(count - position, part_rows - (first + position) % part_rows);
    fill(position, rows, FixedSpan(part, out.width));
    kernels::stream_bytes({part, rows * out.width}, out.from(position).data);
    position += rows;
  }
}

}  // namespace tailrace
