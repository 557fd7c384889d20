// Byte arrays, and fixed-size values that share prefixes.
// Nothing is copied but what the page will hold, and of that no long value.
#include "base/ascii.h"
#include "base/error.h"
#include "kernels/pages.h"
#include "kernels/utf8.h"
#include "parquet/integer_encodings.h"
#include "parquet/leaf_values.h"
#include "parquet/value_encoder.h"

namespace tailrace::parquet {
namespace {

/// Throws unless `value` is UTF-8, given that its first `shared` bytes are the start of a value that is.
void check_text(std::string_view value, size_t shared) {
  // The shared bytes may end within a character, so the check starts at the last one that they begin.
  size_t start = shared == 0 ? 0 : shared - 1;
  while (start > 0 && ascii::is_continuation(value[start])) --start;
  if (!kernels::is_utf8(value.substr(start))) fail_corrupt("a string is not valid UTF-8");
}

class StringEncoder final : public DirectEncoder {
 public:
  explicit StringEncoder(const Leaf& leaf)
      : leaf_(leaf),
        shares_prefixes_(leaf.encoding == Encoding::kDeltaByteArray),
        has_lengths_apart_(shares_prefixes_ || leaf.encoding == Encoding::kDeltaLengthByteArray),
        bounds_(leaf) {}

  void start_mini_batch(Column values, uint64_t first) override {
    mini_batch_ = std::make_shared<const Column>(std::move(values));
    values_ = list_strings(*mini_batch_);
    next_ = first;
    if (shares_prefixes_) find_prefixes();
  }

  uint64_t fitting(uint64_t count, uint64_t page_bytes) const override {
    uint64_t bytes = buffered_bytes();
    if (shares_prefixes_ && count != 0) {
      // A page's first value is stored whole. If a long one counted, it would leave no room for those that share it.
      const uint64_t first_bytes = lengths_.empty() ? values_[next_].size() : lengths_[0];
      if (first_bytes > page_bytes / 2) page_bytes += first_bytes + overhead();
    }
    for (uint64_t i = 0; i < count; ++i) {
      const uint32_t shared = shares_prefixes_ && (i != 0 || !lengths_.empty()) ? shared_[next_ + i] : 0;
      bytes += overhead() + values_[next_ + i].size() - shared;
      if (bytes > page_bytes) return i;
    }
    return count;
  }

  void take(uint64_t count) override {
    if (count == 0) return;
    const std::span<std::string_view> values(&values_[next_], count);
    bounds_.add_strings(values);
    if (shares_prefixes_) {
      if (lengths_.empty()) shared_[next_] = 0;
      prefixes_.append({&shared_[next_], count});
      for (uint64_t i = 0; i < count; ++i) values[i].remove_prefix(shared_[next_ + i]);
    }
    if (has_lengths_apart_) std::ranges::transform(values, lengths_.extend(count), &std::string_view::size);
    append_bytes(values);
    next_ += count;
  }

  Encoding finish_page(PageBody& body, Bounds& bounds) override {
    if (shares_prefixes_) encode_deltas(prefixes_.data(), prefixes_.size(), sizeof(uint32_t), body.tail());
    if (has_lengths_apart_) encode_deltas(lengths_.data(), lengths_.size(), sizeof(uint32_t), body.tail());
    body.append(bytes_);
    bounds.add(std::exchange(bounds_, Bounds(leaf_)));
    prefixes_.clear();
    lengths_.clear();
    bytes_.clear();
    return leaf_.encoding;
  }

  uint64_t buffered_bytes() const override { return bytes_.size() + lengths_.size() * overhead(); }

 private:
  /// What a value takes besides its bytes, before any lengths are packed.
  uint64_t overhead() const { return sizeof(uint32_t) * (shares_prefixes_ ? 2 : 1); }

  void find_prefixes() {
    shared_.resize(values_.size());
    std::string_view previous = text_of(previous_.span());
    for (uint64_t i = next_; i < values_.size(); ++i) {
      shared_[i] = kernels::common_prefix(previous, values_[i]);
      if (leaf_.field.type->kind == Kind::kUtf8) check_text(values_[i], shared_[i]);
      previous = values_[i];
    }
    if (next_ < values_.size()) previous_ = Buffer(bytes_of(previous), mini_batch_);
  }

  void append_bytes(std::span<const std::string_view> values) {
    const auto is_long = [](std::string_view value) { return value.size() >= PageBody::kLongValue; };
    while (!values.empty()) {
      size_t count = 0;
      uint64_t bytes = 0;
      for (; count < values.size() && !is_long(values[count]); ++count) bytes += values[count].size();
      copy_short(values.first(count), bytes);
      if (count == values.size()) return;
      if (!has_lengths_apart_) store<uint32_t>(bytes_.tail().extend(sizeof(uint32_t)), values[count].size());
      bytes_.append_borrowed({bytes_of(values[count]), mini_batch_});
      values = values.subspan(count + 1);
    }
  }

  void copy_short(std::span<const std::string_view> values, uint64_t bytes) {
    // A copy of a fixed size has no branch that depends on the length. It is safe well before the end of the bytes.
    const ByteSpan source = mini_batch_->layout == BytesLayout::kViews ? ByteSpan() : mini_batch_->data[0].span();
    const uintptr_t source_end = reinterpret_cast<uintptr_t>(source.data()) + source.size();
    const size_t length_bytes = has_lengths_apart_ ? 0 : sizeof(uint32_t);
    std::byte* out = bytes_.tail().extend(bytes + values.size() * length_bytes);
    for (const std::string_view value : values) {
      store<uint32_t>(out, value.size());
      out += length_bytes;
      if (value.size() <= kSlackBytes && reinterpret_cast<uintptr_t>(value.data()) + kSlackBytes <= source_end) {
        std::memcpy(out, value.data(), kSlackBytes);
      } else {
        copy_bytes(out, value.data(), value.size());
      }
      out += value.size();
    }
  }

  const Leaf& leaf_;
  const bool shares_prefixes_;
  const bool has_lengths_apart_;

  std::shared_ptr<const Column> mini_batch_;
  Vector<std::string_view> values_;
  Vector<uint32_t> shared_;  // What each of the values shares with the one before.
  uint64_t next_ = 0;
  Buffer previous_;  // The last value so far, borrowed from its mini-batch.

  Vector<uint32_t> prefixes_;
  Vector<uint32_t> lengths_;
  PageBody bytes_;
  Bounds bounds_;
};

}  // namespace

std::unique_ptr<DirectEncoder> make_string_encoder(const Leaf& leaf) { return std::make_unique<StringEncoder>(leaf); }

}  // namespace tailrace::parquet
