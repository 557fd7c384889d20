#include "array/dictionary_values.h"

#include "array/bytes_builder.h"
#include "array/operators.h"
#include "array/value_test.h"
#include "base/limits.h"

namespace tailrace {
namespace {

bool same_form(const Field& a, const Field& b) {
  return a.form == b.form && a.type->nullable == b.type->nullable &&
         std::ranges::equal(a.type->fields, b.type->fields, same_form);
}

}  // namespace

bool DictionaryValues::pays_for(uint64_t rows) const {
  constexpr uint64_t kFewEntries = 256;
  constexpr uint64_t kFewBytes = 16 * kKiB;
  if (decoded_) return true;
  const bool in_demand = (rows_wanted_ += rows) >= array_->size() / 2;
  if (!in_demand && array_->size() > kFewEntries) return false;
  const uint64_t bytes = total_bytes_.get([&] { return decoded_bytes(*array_, array_->all_rows(), Measure::kAtMost); });
  return bytes <= (in_demand ? limits::kValueBytes : kFewBytes);
}

/// Strings are decoded and validated once, and every layout is made from that.
const Column& DictionaryValues::strings() const {
  return strings_.get([&] { return decode(*array_, array_->all_rows(), working_form({.type = array_->type()})); });
}

std::shared_ptr<const Dictionary> DictionaryValues::decoded(const Field& as) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [form, dictionary] : forms_) {
    if (same_form(form, as)) return dictionary;
  }
  if (decoded_bytes(*array_, array_->all_rows(), Measure::kAtMost) > limits::kValueBytes &&
      decoded_bytes(*array_, array_->all_rows(), Measure::kExact) > limits::kValueBytes) {
    fail(ErrorCode::kLimit, "a dictionary's entries take over 4 GiB");
  }
  Column column;
  if (as.type->shape() == Shape::kBytes && !as.form.dictionary) {
    BytesBuilder builder(as, array_->size());
    builder.mark_nulls(strings().valid_bits());
    builder.append_borrowed(strings());
    column = builder.finish();
  } else {
    column = decode(*array_, array_->all_rows(), as);
  }
  forms_.emplace_back(as, std::make_shared<Dictionary>(Dictionary{id_, std::move(column)}));
  decoded_ = true;
  return forms_.back().second;
}

std::shared_ptr<const Bitmap> DictionaryValues::passes(const ValueTest& test) const {
  // More than the conditions that a query has on one column. A dictionary that a table keeps meets tests without end.
  constexpr size_t kMostAnswers = 64;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, answer] : answers_) {
    if (id == test.id()) return answer;
  }
  if (answers_.size() == kMostAnswers) answers_.erase(answers_.begin());
  return answers_.emplace_back(test.id(), std::make_shared<Bitmap>(array_->test(test, array_->all_rows()))).second;
}

const DictionaryValues::Sizes& DictionaryValues::sizes() const {
  return sizes_.get([&] {
    Sizes sizes{Vector<uint64_t>(array_->size())};
    const Column* text = array_->type()->shape() == Shape::kBytes ? &strings() : nullptr;
    for (uint64_t entry = 0; entry < array_->size(); ++entry) {
      if (text) {
        sizes.bytes[entry] = text->is_valid(entry) ? text->string_at(entry).size() : 0;
      } else {
        sizes.bytes[entry] = array_->variable_bytes(RowRange{entry, entry + 1}, Measure::kExact);
      }
      sizes.greatest = std::max(sizes.greatest, sizes.bytes[entry]);
    }
    return sizes;
  });
}

const Bitmap& DictionaryValues::validity() const {
  return validity_.get([&] {
    Bitmap valid = array_->validity(array_->all_rows());
    return valid.view().count_set() == valid.size() ? Bitmap() : std::move(valid);
  });
}

std::shared_ptr<const DictionaryValues> dictionary_values(ArrayPtr values, bool declared) {
  return std::make_shared<DictionaryValues>(std::move(values), declared);
}

}  // namespace tailrace
