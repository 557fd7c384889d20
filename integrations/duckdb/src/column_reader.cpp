#include "column_reader.h"

#include "duckdb/common/vector/dictionary_vector.hpp"
#include "duckdb/common/vector_operations/vector_operations.hpp"

namespace tailrace::duck {
namespace {

/// Fixed-width values are decoded several vectors at a time, which shares the cost of a call and still fits the cache.
constexpr idx_t kFixedWidthRows = 4 * STANDARD_VECTOR_SIZE;

bool has_fixed_width(const LogicalType& type) { return duckdb::TypeIsConstantSize(type.InternalType()); }

}  // namespace

ColumnReader::ColumnReader(ClientContext& client, const ScanColumn& column, const std::vector<std::string>& file_names)
    : client_(client), column_(column), file_names_(file_names), importer_(client, column) {
  if (column.is_cast()) before_cast_.emplace(client, column.imported_type);
}

void ColumnReader::restart() {
  begin_ = end_ = 0;
  flat_ = nullptr;
  constant_.reset();
  coded_.reset();
  has_sought_codes_ = false;
}

void ColumnReader::read(const EngineSplit& split, idx_t begin, idx_t count, duckdb::Vector& out) {
  if (column_.generated) return generate(split, begin, count, out);
  if (!before_cast_) return read_stored(split, begin, count, out);
  duckdb::Vector& imported = before_cast_->fresh();
  read_stored(split, begin, count, imported);
  duckdb::VectorOperations::Cast(client_, imported, out, count);
}

void ColumnReader::generate(const EngineSplit& split, idx_t begin, idx_t count, duckdb::Vector& out) const {
  const duckdb::count_t rows(count);
  switch (*column_.generated) {
    case Generated::kFileName: return out.Reference(Value(file_names_[split.file_index()]), rows);
    case Generated::kFileIndex: return out.Reference(Value::UBIGINT(split.file_index()), rows);
    case Generated::kNothing: return duckdb::ConstantVector::SetNull(out, rows);
    case Generated::kFileRowNumber:
    case Generated::kRowId: break;
  }
  const auto first = static_cast<int64_t>(column_.generated == Generated::kRowId ? split.first_row_of_file() : 0);
  split.number_rows(begin, first, {duckdb::FlatVector::GetDataMutable<int64_t>(out), count});
  duckdb::FlatVector::SetSize(out, count);
}

void ColumnReader::read_stored(const EngineSplit& split, idx_t begin, idx_t count, duckdb::Vector& out) {
  if (begin >= end_) decode_next(split, begin);
  if (constant_) return out.Reference(*constant_, duckdb::count_t(count));
  if (!coded_) return importer_.import(flat_, begin - begin_, count, out);
  duckdb::SelectionVector codes(count);
  std::ranges::copy(coded_->codes.subspan(begin - begin_, count), codes.data());
  out.Dictionary(dictionary_, codes, count);
}

void ColumnReader::decode_next(const EngineSplit& split, idx_t begin) {
  flat_ = nullptr;
  begin_ = begin;
  end_ = split.size();
  // A LIMIT may want no more than the first vector, so nothing beyond it is decoded for it.
  const bool is_first = !std::exchange(has_read_, true) && end_ - begin > STANDARD_VECTOR_SIZE;
  if (!is_first && !std::exchange(has_sought_codes_, true) && find_codes(split, begin)) return;

  const bool takes_several = !is_first && has_fixed_width(column_.imported_type);
  end_ = std::min<idx_t>(end_, begin + (takes_several ? kFixedWidthRows : STANDARD_VECTOR_SIZE));
  ArrowArray decoded;
  split.decode(*column_.slot, begin, end_ - begin, &decoded);
  flat_ = share_arrow(&decoded);
}

/// Takes the rest of the split as a constant or a dictionary, if it is one.
bool ColumnReader::find_codes(const EngineSplit& split, idx_t begin) {
  // DuckDB computes on flat numbers more quickly than on coded ones, so finding their codes pays only for a constant.
  const bool is_text = column_.has_string_views;
  if (!is_text && !(has_fixed_width(column_.imported_type) && constant_search_.should_try())) return false;
  std::optional<EngineCodes> coded = split.coded(*column_.slot, begin, split.size() - begin);
  const bool is_constant = coded && coded->entry_count == 1 && !coded->has_nulls;
  constant_search_.record(is_constant);
  if (is_constant) {
    ArrowArray entries;
    coded->export_entries(&entries);
    duckdb::Vector only(column_.imported_type, 1);
    importer_.import(share_arrow(&entries), 0, 1, only);
    constant_ = only.GetValue(0);
    return true;
  }
  if (!coded || !is_text) return false;
  coded_ = std::move(coded);
  const bool is_imported = dictionary_ && dictionary_id_ == coded_->dictionary_id;
  if (!is_imported || (coded_->has_nulls && dictionary_->data.size() == coded_->entry_count)) import_dictionary();
  return true;
}

/// A dictionary vector has no validity of its own, so null rows have the code of one more entry, which is null.
/// That is left out until it is needed, since DuckDB is quicker with a vector that cannot have nulls.
void ColumnReader::import_dictionary() {
  const idx_t count = coded_->entry_count;
  ArrowArray entries;
  coded_->export_entries(&entries);
  const SharedArrow shared = share_arrow(&entries);
  dictionary_ = duckdb::DictionaryVector::CreateReusableDictionary(column_.imported_type, count + coded_->has_nulls);
  dictionary_id_ = coded_->dictionary_id;
  duckdb::Vector& values = dictionary_->data;
  importer_.import(shared, 0, count, values);
  if (!coded_->has_nulls) return;
  duckdb::FlatVector::SetSize(values, count + 1);
  duckdb::FlatVector::GetDataMutable<duckdb::string_t>(values)[count] = duckdb::string_t("", 0);
  duckdb::FlatVector::SetNull(values, count, true);
}

}  // namespace tailrace::duck
