// The operators over one array. Zip, chunks, dictionaries and runs have files of their own.
#include "array/operators.h"

#include "array/builder.h"
#include "array/wrapper_array.h"

namespace tailrace {
namespace {

class SelectedArray final : public WrapperArray {
 public:
  SelectedArray(ArrayPtr array, Selection rows)
      : WrapperArray(array->encoding(), array->type(), rows.size()), array_(std::move(array)), rows_(std::move(rows)) {}

  ArrayPtr select_again(const Selection& rows) const { return select(array_, rows_.pick(rows)); }
  ArrayPtr field(size_t index) const override { return select(array_->field(index), rows_); }
  uint64_t chunk_end(uint64_t row) const override { return rows_.rank(array_->chunk_end(rows_[row])); }

 private:
  const Array& target(uint64_t) const override { return *array_; }
  Selection target_rows(const Selection& rows) const override { return rows_.pick(rows); }

  ArrayPtr array_;
  Selection rows_;
};

/// Another type for the same values, a place for their errors, or both.
class RelabelledArray final : public WrapperArray {
 public:
  RelabelledArray(ArrayPtr array, TypePtr type, std::string place)
      : WrapperArray(array->encoding(), std::move(type), array->size()),
        array_(std::move(array)),
        place_(std::move(place)) {}

  ArrayPtr field(size_t index) const override { return with_error_place(array_->field(index), place_); }

 private:
  const Array& target(uint64_t) const override { return *array_; }
  std::string place() const override { return place_; }

  ArrayPtr array_;
  std::string place_;
};

class MaskedArray final : public WrapperArray {
 public:
  MaskedArray(ArrayPtr array, ArrayPtr keep)
      : WrapperArray("masked", with_nullable(array->type(), true), array->size()),
        array_(std::move(array)),
        keep_(std::move(keep)) {}

  Bitmap validity(const Selection& rows) const override {
    return both_valid(read_bits(*keep_, rows), array_->validity(rows).view());
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const Selection counted = measure == Measure::kExact ? rows.filter(read_bits(*keep_, rows).view()) : rows;
    return counted.empty() ? 0 : array_->variable_bytes(counted, measure);
  }

  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override {
    std::optional<Coded> result = array_->coded(rows, entries);
    if (result) result->validity = both_valid(read_bits(*keep_, rows), result->validity.view());
    return result;
  }

  ArrayPtr field(size_t index) const override { return array_->field(index); }

 private:
  const Array& target(uint64_t) const override { return *array_; }

  ArrayPtr array_;
  ArrayPtr keep_;
};

class ValidityArray final : public Array {
 public:
  explicit ValidityArray(ArrayPtr array) : Array("validity", bool_type(), array->size()), array_(std::move(array)) {}

  Bitmap validity(const Selection&) const override { return {}; }

  void append_values(const Selection& rows, Builder& out) const override {
    Bitmap valid = array_->validity(rows);
    out.as<BitsBuilder>().append(valid.empty() ? Bitmap(rows.size(), true) : std::move(valid));
  }

 private:
  ArrayPtr array_;
};

}  // namespace

ArrayPtr select(ArrayPtr array, const Selection& rows) {
  if (rows.size() == array->size()) return array;
  if (const auto* selected = dynamic_cast<const SelectedArray*>(array.get())) return selected->select_again(rows);
  return std::make_shared<SelectedArray>(std::move(array), rows);
}

ArrayPtr take(ArrayPtr array, ArrayPtr indices) {
  TypePtr type = indices->type()->nullable ? with_nullable(array->type(), true) : array->type();
  return dictionary_array(std::move(type), std::move(indices), dictionary_values(std::move(array)));
}

ArrayPtr mask(ArrayPtr array, ArrayPtr keep) {
  return std::make_shared<MaskedArray>(std::move(array), std::move(keep));
}

ArrayPtr validity_of(ArrayPtr array) { return std::make_shared<ValidityArray>(std::move(array)); }

ArrayPtr reinterpret(ArrayPtr array, TypePtr type) {
  if (array->type() == type) return array;
  return std::make_shared<RelabelledArray>(std::move(array), std::move(type), std::string());
}

ArrayPtr with_error_place(ArrayPtr array, std::string place) {
  if (place.empty()) return array;
  TypePtr type = array->type();
  return std::make_shared<RelabelledArray>(std::move(array), std::move(type), std::move(place));
}

ArrayPtr project(ArrayPtr array, std::span<const uint32_t> path) {
  for (const uint32_t index : path) {
    ArrayPtr field = array->field(index);
    array = array->type()->nullable ? mask(std::move(field), validity_of(array)) : std::move(field);
  }
  return array;
}

}  // namespace tailrace
