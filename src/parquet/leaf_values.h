// A leaf's decoded values, in its physical type.
#pragma once

#include <span>
#include <string_view>

#include "array/column.h"
#include "parquet/schema.h"

namespace tailrace::parquet {

/// Converts the slots of `column` that are `present` (all, if it has no bytes), borrowing what needs no change.
///
/// Byte arrays stay where they are, and the slots to skip are their nulls. All else comes out without gaps, at the
/// leaf's width, and as strings if the leaf holds them. Fixed-size binaries may be unaligned.
/// Throws kUnsupported for a value that the stored unit cannot hold.
Column to_physical(const Leaf& leaf, const Column& column, BitView present);

/// The same for the slots at `indices`, which may repeat and are not null.
Column gather_physical(const Leaf& leaf, const Column& column, std::span<const uint32_t> indices);

/// The `size` values of `width` bytes, 4 or 8, whose bit is set in `present`. All, if it has no bytes.
Buffer without_gaps(const Buffer& values, uint64_t size, unsigned width, BitView present);

/// `count` values of `width` bytes as a column of strings, which borrows them.
Column as_strings(Buffer bytes, uint64_t count, uint64_t width);

/// The strings that are not null. They borrow from the column.
Vector<std::string_view> list_strings(const Column& strings);

}  // namespace tailrace::parquet
