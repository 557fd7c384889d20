#pragma once

#include <atomic>
#include <mutex>

#include "array/array.h"
#include "base/lazy.h"

namespace tailrace {

/// A dictionary's entries, and whatever has been worked out about all of them, each thing once. Thread-safe.
class DictionaryValues {
 public:
  struct Sizes {
    Vector<uint64_t> bytes;  ///< The variable_bytes() of each entry.
    uint64_t greatest = 0;
  };

  DictionaryValues(ArrayPtr array, bool declared) : array_(std::move(array)), declared_(declared) {}

  const Array& array() const { return *array_; }
  bool is_declared() const { return declared_; }
  bool has_been_decoded() const { return decoded_; }

  /// Notes that `rows` more rows are wanted, and says whether working on all the entries has become cheaper than
  /// working on just those in use. Only then are the functions below called.
  bool pays_for(uint64_t rows) const;

  std::shared_ptr<const Dictionary> decoded(const Field& as) const;
  std::shared_ptr<const Bitmap> passes(const ValueTest& test) const;
  const Sizes& sizes() const;

  /// Empty if no entry is null.
  const Bitmap& validity() const;

 private:
  ArrayPtr array_;
  bool declared_;
  uint64_t id_ = next_unique_id();
  mutable std::atomic<uint64_t> rows_wanted_ = 0;
  mutable std::atomic<bool> decoded_ = false;
  Lazy<uint64_t> total_bytes_;
  Lazy<Column> strings_;
  Lazy<Bitmap> validity_;
  Lazy<Sizes> sizes_;

  mutable std::mutex mutex_;
  mutable std::vector<std::pair<Field, std::shared_ptr<const Dictionary>>> forms_;
  mutable std::vector<std::pair<uint64_t, std::shared_ptr<const Bitmap>>> answers_;  // By the test's id, oldest first.

  const Column& strings() const;
};

}  // namespace tailrace
