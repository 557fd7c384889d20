// What all of Parquet's encodings of values have in common.
#pragma once

#include <memory>

#include "array/column.h"
#include "parquet/bounds.h"
#include "parquet/page_body.h"

namespace tailrace::parquet {

/// Encodes the values of one leaf, page after page. It knows nothing of nulls or rows.
///
/// Values come in mini-batches, which have nothing to do with pages: the caller asks how many fit the open page, and
/// takes those that make whole rows.
class ValueEncoder {
 public:
  virtual ~ValueEncoder() = default;

  /// How many of the mini-batch's next `count` values keep the page's values within `page_bytes`.
  virtual uint64_t fitting(uint64_t count, uint64_t page_bytes) const = 0;

  /// Moves the mini-batch's next `count` values to the page.
  virtual void take(uint64_t count) = 0;

  /// Appends the page's values to `body` and adds them to `bounds`, and starts another page. Returns their encoding.
  virtual Encoding finish_page(PageBody& body, Bounds& bounds) = 0;

  /// About how many bytes it holds.
  virtual uint64_t buffered_bytes() const = 0;
};

/// For every encoding but the dictionary.
class DirectEncoder : public ValueEncoder {
 public:
  /// Starts a mini-batch at value `first` of a column from to_physical().
  virtual void start_mini_batch(Column values, uint64_t first) = 0;
};

/// `leaf` must outlive the encoder.
std::unique_ptr<DirectEncoder> make_fixed_encoder(const Leaf& leaf);
std::unique_ptr<DirectEncoder> make_string_encoder(const Leaf& leaf);

}  // namespace tailrace::parquet
