// Array: values in any encoding, of which any rows can be decoded straight into their destination.
#pragma once

#include <memory>
#include <optional>

#include "array/column.h"
#include "array/selection.h"
#include "base/error.h"
#include "types/type.h"

namespace tailrace {

class Array;
class Builder;
class ValueTest;
using ArrayPtr = std::shared_ptr<const Array>;

/// Values are decoded this many at a time, so that each step of a cascade finds the last one's output in the L1 cache.
constexpr uint64_t kBlockRows = 1024;

/// Where fixed-width values go. `width` is the type's, except that a decimal can be read at any of 4, 8, 16 and 32.
struct FixedSpan {
  std::byte* data;
  unsigned width;

  template <class T>
  FixedSpan(T* values) : data(reinterpret_cast<std::byte*>(values)), width(sizeof(T)) {}
  FixedSpan(std::byte* bytes, unsigned value_width) : data(bytes), width(value_width) {}

  FixedSpan from(uint64_t position) const { return {data + position * width, width}; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
};

/// Rows as a dictionary and a code for each.
struct Coded {
  std::shared_ptr<const Dictionary> dictionary;  ///< Has at least one entry.
  Vector<uint32_t> codes;                        ///< Each is an entry's index, also in a null row.
  Bitmap validity;                               ///< Empty if no row is null. Rows whose entry is null are null here.
};

enum class Measure {
  kExact,   ///< Depends only on the values, and adds up over rows.
  kAtMost,  ///< May be higher, where that is quicker to find.
};

/// An immutable, thread-safe node: a stored encoding, borrowed Arrow, or a lazy operator over other arrays.
///
/// Making one checks sizes; contents are checked as they are decoded. Every selection lies within size().
/// Values and validity are separate questions: the functions for values give arbitrary, safe values for null rows.
class Array : public std::enable_shared_from_this<Array> {
 public:
  /// `encoding` names the node in errors, and must be a literal.
  Array(const char* encoding, TypePtr type, uint64_t size) : encoding_(encoding), type_(std::move(type)), size_(size) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  virtual ~Array() = default;

  const char* encoding() const { return encoding_; }

  /// Gives a general array the name of the stored encoding that it stands for, before it is shared.
  void name_after(const char* encoding) const { encoding_ = encoding; }

  const TypePtr& type() const { return type_; }
  uint64_t size() const { return size_; }
  RowRange all_rows() const { return {0, size_}; }

  /// Appends rows, nulls included.
  void append_to(const Selection& rows, Builder& out) const;

  /// A bit for each of the rows, set if it is not null. May be empty if none is null.
  virtual Bitmap validity(const Selection& rows) const = 0;

  /// Appends the values of rows, at least one, whose nulls have already been marked in `out`.
  /// An array of Shape::kFixed may override this, read_fixed() or both: by default each uses the other.
  virtual void append_values(const Selection& rows, Builder& out) const;

  /// Writes the values of Shape::kFixed, and not a byte more. Cascades of integer encodings are made of this.
  virtual void read_fixed(const Selection& rows, FixedSpan out) const;

  /// The bytes of the strings and list elements in the rows: what decoded_bytes() cannot tell from the type.
  virtual uint64_t variable_bytes(const Selection& rows, Measure measure) const;

  /// The rows as codes, with the entries decoded to the form of `entries`, if that is how they are held and it is
  /// cheaper than decoding them. Constants and runs count. Rows that span two dictionaries give nothing.
  virtual std::optional<Coded> coded(const Selection& rows, const Field& entries) const;

  /// A bit for each of the rows, set if its value passes. Those of null rows are arbitrary.
  /// Encodings override this to test the compressed form.
  virtual Bitmap test(const ValueTest& test, const Selection& rows) const;

  /// A field of a struct, without the struct's own nulls; see project().
  virtual ArrayPtr field(size_t index) const;

  /// The first row after `row` at which another chunk, and so perhaps another dictionary, begins; size() if none does.
  virtual uint64_t chunk_end(uint64_t row) const;

  /// Throws kCorrupt, naming the encoding.
  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<const Args&...> pattern, const Args&... args) const {
    fail_corrupt("{}: {}", encoding_, format_arguments(pattern.str, fmt::make_format_args(args...)));
  }

 private:
  mutable const char* encoding_;
  TypePtr type_;
  uint64_t size_;
};

/// How decoded values are written. Non-temporal stores bypass the CPU's caches, which is quicker for values that will
/// not be read soon.
enum class StoreMode { kCached, kNonTemporal };

/// Decodes rows into the form of `as`, in one pass. Buffers that are already in that form are borrowed.
///
/// `as` has the array's shape at every level, but may differ in nullability, and may take Utf8 as Binary.
/// Throws Overflow if the rows do not fit that form.
Column decode(const Array& array, const Selection& rows, const Field& as, StoreMode store_mode = StoreMode::kCached);

/// The values of a boolean array. Those of null rows are arbitrary.
Bitmap read_bits(const Array& array, const Selection& rows);

/// Reads integers of any type as uint32_t or uint64_t. A value that is negative or too large becomes the greatest,
/// which the caller's own range check then refuses. Returns a bound that none is above: their greatest, where that
/// costs nothing to find.
template <class T>
T read_indices(const Array& array, const Selection& rows, T* out);

/// Reads integers of any type at the width of `out`, by extending them or by dropping their high bytes.
void read_resized(const Array& array, const Selection& rows, FixedSpan out);

/// One value, read as by read_indices().
uint64_t index_at(const Array& array, uint64_t row);

/// About how many bytes the rows take once decoded, whatever the form: their fixed part, offsets, and variable_bytes().
uint64_t decoded_bytes(const Array& array, const Selection& rows, Measure measure);

/// The part of decoded_bytes() that every row of the type has.
uint64_t fixed_bytes_per_row(const Type& type);

/// Whether the type has strings or lists in it, and so any variable_bytes().
bool has_variable_bytes(const Type& type);

/// The rows asked for do not fit 32-bit offsets or a dictionary's codes. Fewer rows at a time may.
class Overflow : public Error {
 public:
  explicit Overflow(const std::string& message) : Error(ErrorCode::kLimit, message) {}
};

}  // namespace tailrace
