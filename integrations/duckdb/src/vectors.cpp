#include "vectors.h"

#include <cstring>

#include "duckdb/common/types/arrow_aux_data.hpp"

namespace tailrace::duck {
namespace {

/// Arrow's view of a string is DuckDB's, except that a long one ends with a buffer's number and an offset in it, in
/// place of a pointer.
void import_string_views(const ArrowArray& array, idx_t begin, idx_t count, duckdb::string_t* strings) {
  struct View {
    uint32_t length;
    uint32_t prefix;
    uint32_t buffer;
    uint32_t offset;
  };
  static_assert(sizeof(View) == sizeof(duckdb::string_t));
  // Validity, the views, and after the data their sizes.
  constexpr int64_t kOtherBuffers = 3;
  const View* views = static_cast<const View*>(array.buffers[1]) + begin;
  std::memcpy(static_cast<void*>(strings), views, count * sizeof(View));
  if (array.n_buffers == kOtherBuffers) return;

  const void* const* buffers = array.buffers + 2;
  for (idx_t row = 0; row < count; ++row) {
    // Without a branch, since long and short strings are often mixed.
    const View view = views[row];
    const uint64_t if_long = view.length > duckdb::string_t::INLINE_LENGTH ? UINT64_MAX : 0;
    const uint64_t pointer = reinterpret_cast<uintptr_t>(buffers[view.buffer & if_long]) + view.offset;
    const uint64_t inline_end = uint64_t{view.offset} << 32 | view.buffer;
    const uint64_t end = (pointer & if_long) | (inline_end & ~if_long);
    std::memcpy(reinterpret_cast<char*>(strings + row) + offsetof(View, buffer), &end, sizeof(end));
  }
}

}  // namespace

SharedArrow share_arrow(ArrowArray* array) {
  SharedArrow shared = duckdb::make_shared_ptr<duckdb::ArrowArrayWrapper>();
  shared->arrow_array = *array;
  array->release = nullptr;
  return shared;
}

void VectorImporter::import(const SharedArrow& values, idx_t begin, idx_t count, duckdb::Vector& out) {
  using Conversion = duckdb::ArrowToDuckDBConversion;
  ArrowArray& array = values->arrow_array;
  Conversion::SetValidityMask(out, array, begin, count, /*parent_offset=*/0, /*nested_offset=*/-1);
  if (column_.has_string_views) {
    import_string_views(array, begin, count, duckdb::FlatVector::GetDataMutable<duckdb::string_t>(out));
  } else {
    state_.Reset();
    state_.owned_data = values;
    Conversion::ColumnArrowToDuckDB(out, array, begin, state_, count, *column_.arrow);
  }
  duckdb::FlatVector::SetSize(out, count);
  out.AddAuxiliaryData(duckdb::make_uniq<duckdb::ArrowAuxiliaryData>(values));
}

}  // namespace tailrace::duck
