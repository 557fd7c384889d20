#pragma once

#include <string>

#include "array/array.h"

namespace tailrace {

/// The base of arrays that pass every question on to one other array, perhaps about other rows.
class WrapperArray : public Array {
 public:
  using Array::Array;

  Bitmap validity(const Selection& rows) const override;
  void append_values(const Selection& rows, Builder& out) const override;
  void read_fixed(const Selection& rows, FixedSpan out) const override;
  uint64_t variable_bytes(const Selection& rows, Measure measure) const override;
  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override;
  Bitmap test(const ValueTest& test, const Selection& rows) const override;
  uint64_t chunk_end(uint64_t row) const override;

 protected:
  /// `row_count` rows of it are about to be asked for.
  virtual const Array& target(uint64_t row_count) const = 0;

  /// The rows of the target that stand for these.
  virtual Selection target_rows(const Selection& rows) const { return rows; }

  /// What to put in front of errors that pass through, if anything.
  virtual std::string place() const { return {}; }

 private:
  template <class Ask>
  auto forward(const Selection& rows, uint64_t row_count, const Ask& ask) const;
};

}  // namespace tailrace
