// The limits that untrusted input meets before anything is allocated. docs/limits.md explains them to users.
#pragma once

#include <cstdint>

namespace tailrace::limits {

/// Levels of lists and structs in a type.
constexpr unsigned kTypeDepth = 64;

/// Levels in a tree of layouts, or in a tree of array encodings.
constexpr unsigned kTreeDepth = 128;

/// Of those levels, the ones over values that are no lists or structs. An encoding may ask its child more than once for
/// each question, so the work could multiply at every level. Writers stay below ten.
constexpr unsigned kCascadeDepth = 16;

/// Levels of parentheses and NOT in a filter.
constexpr unsigned kFilterDepth = 1000;

/// Bytes of a filter's text.
constexpr uint64_t kFilterBytes = uint64_t{64} << 20;

/// Conditions in a filter, each of which takes several hundred bytes once parsed and bound.
constexpr uint64_t kFilterConditions = 1'000'000;

/// Items of all the IN lists of a filter together.
constexpr uint64_t kFilterListItems = 10'000'000;

/// Fields of a schema, nested ones included.
constexpr uint64_t kFields = 1'000'000;

/// Rows of a table, or elements of an array. Far enough below 2^64 that a count times a width cannot wrap.
constexpr uint64_t kRows = uint64_t{1} << 48;

/// Decoded bytes of one value: a string, a list with all its elements, or a dictionary with all its entries.
constexpr uint64_t kValueBytes = (uint64_t{1} << 32) - 1;

/// Bytes of one record of CSV or JSON.
constexpr uint64_t kTextRecordBytes = uint64_t{1} << 30;

/// Columns of CSV, or distinct keys of JSON, nested ones included.
constexpr uint64_t kTextFields = 100'000;

}  // namespace tailrace::limits
