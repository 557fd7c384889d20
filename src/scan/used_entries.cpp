#include "scan/used_entries.h"

#include "array/builder.h"
#include "array/distinct_values.h"
#include "array/operators.h"
#include "array/plain.h"
#include "array/wrapper_array.h"

namespace tailrace {
namespace {

bool has_unordered_dictionary(const Field& field) {
  if (field.form.dictionary) return !field.form.ordered;
  return std::ranges::any_of(field.type->fields, has_unordered_dictionary);
}

// An output decodes to a form of its own, `wanted`. Only the `declared` field tells which dictionaries are ordered.

bool asks_for_unordered_entries(const Field& wanted, const Field& declared) {
  if (declared.form.ordered) return false;
  if (declared.form.dictionary && wanted.form.dictionary) return true;
  for (size_t i = 0; i < declared.type->fields.size(); ++i) {
    if (asks_for_unordered_entries(wanted.type->fields[i], declared.type->fields[i])) return true;
  }
  return false;
}

Field without_unordered_dictionaries(Field wanted, const Field& declared) {
  if (declared.form.ordered) return wanted;
  wanted.form.dictionary.reset();
  if (wanted.type->fields.empty()) return wanted;
  std::vector<Field> children = wanted.type->fields;
  for (size_t i = 0; i < children.size(); ++i) {
    children[i] = without_unordered_dictionaries(std::move(children[i]), declared.type->fields[i]);
  }
  wanted.type = with_fields(wanted.type, std::move(children));
  return wanted;
}

/// Gives no codes at any depth, except those of ordered dictionaries. So a builder of dictionaries hashes the values of
/// just the rows that it takes, and knows which of those lie under a null parent.
class UncodedArray : public WrapperArray {
 public:
  UncodedArray(ArrayPtr array, Field field)
      : WrapperArray(array->encoding(), array->type(), array->size()),
        array_(std::move(array)),
        field_(std::move(field)) {}

  std::optional<Coded> coded(const Selection&, const Field&) const override { return std::nullopt; }

  void append_values(const Selection& rows, Builder& out) const override {
    if (!asks_for_unordered_entries(out.field(), field_)) return array_->append_values(rows, out);
    // The arrays inside a list cannot be wrapped, so their values are decoded first.
    const Field flat = without_unordered_dictionaries(out.field(), field_);
    const std::unique_ptr<Builder> builder = Builder::make(flat, rows.size());
    builder->mark_nulls(out.pending_validity(rows.size()));
    array_->append_values(rows, *builder);
    column_array(builder->finish(), flat)->append_values(RowRange{0, rows.size()}, out);
  }

  ArrayPtr field(size_t index) const override {
    const Field& child = field_.type->fields[index];
    ArrayPtr values = array_->field(index);
    return has_unordered_dictionary(child) ? std::make_shared<UncodedArray>(std::move(values), child) : values;
  }

 protected:
  const Array& target(uint64_t) const override { return *array_; }

 private:
  ArrayPtr array_;
  Field field_;
};

/// For a whole column, which has no parent to hide rows. Renumbering its codes is quicker than hashing its values.
class RenumberedArray final : public UncodedArray {
 public:
  using UncodedArray::UncodedArray;

  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override {
    std::optional<Coded> all = target(rows.size()).coded(rows, entries);
    if (!all) return std::nullopt;
    DistinctValues used(sizeof(uint32_t));
    Vector<uint32_t> codes(rows.size());
    used.encode(all->codes.data(), rows.size(), all->validity.view(), codes.data());
    if (used.size() == 0) return std::nullopt;

    const ArrayPtr old_codes =
        fixed_array(number_type(NumberType::kU32), used.size(), Buffer::copy_of(used.bytes()), sizeof(uint32_t));
    const ArrayPtr values = take(column_array(all->dictionary->values, entries), old_codes);
    Dictionary dictionary{next_unique_id(), decode(*values, values->all_rows(), entries)};
    return Coded{std::make_shared<Dictionary>(std::move(dictionary)), std::move(codes), std::move(all->validity)};
  }
};

}  // namespace

Batch with_used_entries(Batch batch, const Field& schema) {
  for (size_t i = 0; i < schema.type->fields.size(); ++i) {
    const Field& field = schema.type->fields[i];
    ArrayPtr& column = batch.columns[i];
    if (std::ranges::any_of(field.type->fields, has_unordered_dictionary) && !field.form.ordered) {
      column = std::make_shared<UncodedArray>(std::move(column), field);
    } else if (has_unordered_dictionary(field)) {
      column = std::make_shared<RenumberedArray>(std::move(column), field);
    }
  }
  return batch;
}

}  // namespace tailrace
