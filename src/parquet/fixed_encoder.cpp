// Values of one width, of any type. A page's values are gathered as they are, and encoded when it ends.
#include "codecs/protobuf.h"
#include "kernels/pages.h"
#include "parquet/integer_encodings.h"
#include "parquet/value_encoder.h"

namespace tailrace::parquet {
namespace {

class FixedEncoder final : public DirectEncoder {
 public:
  explicit FixedEncoder(const Leaf& leaf) : leaf_(leaf) {}

  void start_mini_batch(Column values, uint64_t first) override {
    mini_batch_ = std::move(values.values);
    next_ = first;
  }

  uint64_t fitting(uint64_t count, uint64_t page_bytes) const override {
    const uint64_t capacity = leaf_.physical == Physical::kBoolean ? 8 * page_bytes : page_bytes / leaf_.width;
    return std::min(count, capacity - std::min(capacity, page_size()));
  }

  void take(uint64_t count) override {
    page_.append(mini_batch_.span().subspan(next_ * leaf_.width, count * leaf_.width));
    next_ += count;
  }

  Encoding finish_page(PageBody& body, Bounds& bounds) override {
    bounds.add_fixed(page_.data(), page_size());
    const Encoding encoding = encode(body.tail());
    page_.clear();
    return encoding;
  }

  uint64_t buffered_bytes() const override { return page_.size(); }

 private:
  uint64_t page_size() const { return page_.size() / leaf_.width; }

  Encoding encode(Vector<std::byte>& out) const {
    const std::span<const uint32_t> booleans(reinterpret_cast<const uint32_t*>(page_.data()), page_size());
    if (leaf_.encoding == Encoding::kRle) {
      encode_hybrid_with_length(booleans, 1, out);
    } else if (leaf_.physical == Physical::kBoolean) {
      encode_bits(booleans, out);
    } else if (leaf_.encoding == Encoding::kDeltaBinaryPacked) {
      encode_deltas(page_.data(), page_size(), leaf_.width, out);
    } else if (leaf_.encoding == Encoding::kByteStreamSplit) {
      kernels::split_streams(page_.data(), page_size(), leaf_.width, out.extend(page_.size()));
    } else if (leaf_.tries_dictionary && leaf_.holds_integers() && try_deltas(out)) {
      return Encoding::kDeltaBinaryPacked;
    } else {
      out.append(page_.bytes());
    }
    return leaf_.encoding;
  }

  /// For integers whose encoding was left to us, and that are too varied for a dictionary. Packed deltas leave the
  /// compressor less to do, but also less to find, so they must be clearly smaller. Nor may a few outliers, such as a
  /// -1 among ids, have made them much wider than most need: a compressor deals with those better.
  bool try_deltas(Vector<std::byte>& out) const {
    constexpr uint64_t kMostWastedBits = 12;
    const size_t start = out.size();
    encode_deltas(page_.data(), page_size(), leaf_.width, out);
    const uint64_t bytes = out.size() - start;
    const bool is_clearly_smaller = 4 * bytes <= 3 * page_.size();
    if (is_clearly_smaller && 8 * bytes <= (typical_delta_bits() + kMostWastedBits) * page_size()) return true;
    out.resize(start);
    return false;
  }

  /// The mean over a sample from all of the page.
  uint64_t typical_delta_bits() const {
    constexpr uint64_t kSamples = 256;
    const auto value_at = [&](uint64_t i) -> uint64_t {
      return leaf_.width == 4 ? load<int32_t>(&page_[4 * i]) : load<int64_t>(&page_[8 * i]);
    };
    uint64_t bits = 0;
    uint64_t count = 0;
    const uint64_t odd_stride = page_size() / kSamples | 1;
    for (uint64_t i = 1; i < page_size(); i += odd_stride, ++count) {
      bits += std::bit_width(zigzag_encode(static_cast<int64_t>(value_at(i) - value_at(i - 1))));
    }
    return count == 0 ? 0 : bits / count;
  }

  const Leaf& leaf_;
  Buffer mini_batch_;
  uint64_t next_ = 0;
  Vector<std::byte> page_;
};

}  // namespace

std::unique_ptr<DirectEncoder> make_fixed_encoder(const Leaf& leaf) { return std::make_unique<FixedEncoder>(leaf); }

}  // namespace tailrace::parquet
