// The limits that a Parquet file meets, beside those of base/limits.h. docs/limits.md explains them to users.
#pragma once

#include <cstdint>

namespace tailrace::limits {

/// Levels of structs and lists in Thrift. Parquet's own go six deep.
constexpr unsigned kThriftDepth = 64;

/// Bytes of the footer. Every list and string in it must fit in the bytes that follow it.
constexpr uint64_t kParquetFooterBytes = (uint64_t{1} << 31) - 1;

/// Bytes of a page's header, which can hold two whole values as bounds.
constexpr uint64_t kParquetHeaderBytes = uint64_t{1} << 28;

/// Values of a page of lists or of deltas. A few bytes can stand for any number of those, and each takes memory while
/// the page is read.
constexpr uint64_t kParquetPageValues = uint64_t{1} << 28;

}  // namespace tailrace::limits
