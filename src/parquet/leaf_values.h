// A leaf's decoded values, in its physical type.
#pragma once

#include <span>
#include <string_view>

#include "array/column.h"
#include "parquet/schema.h"

namespace tailrace::parquet {

/// Converts the slots of `column` that are `present` (all, if it has no bytes), borrowing what needs no change.
///
/// Numbers come out without gaps, at the leaf's width. So do fixed-size values, as strings. Byte arrays stay where they
/// are, and the slots to skip are their nulls. Throws kUnsupported for a value that the stored unit cannot hold.
Column to_physical(const Leaf& leaf, const Column& column, BitView present);

/// The same for the slots at `indices`, which may repeat and are not null.
Column gather_physical(const Leaf& leaf, const Column& column, std::span<const uint32_t> indices);

/// The `size` values of `width` bytes, 4 or 8, whose bit is set in `present`. All, if it has no bytes.
Buffer without_gaps(const Buffer& values, uint64_t size, unsigned width, BitView present);

/// The strings that are not null. They borrow from the column.
Vector<std::string_view> list_strings(const Column& strings);

}  // namespace tailrace::parquet
