// Ascending unsigned integers, as their low bits and a count of the rows that have each value of the high bits.
//   value   1  3  9       With 2 low bits, each bucket spans four values.
//   low     1  3  1       Children: the count of rows in each bucket; the low bits.
//   counts  2  0  1
#include "array/fixed_array.h"
#include "base/lazy.h"
#include "base/limits.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

enum EliasFanoField : uint64_t { kEliasFanoLowBitCount = 1, kEliasFanoBucketCount = 2 };

class EliasFanoArray final : public RowwiseArray {
 public:
  explicit EliasFanoArray(const Node& node)
      : RowwiseArray("vortex.elias_fano", node.type(), node.child(1, node.type(), node.size())),
        low_bits_(node.count(kEliasFanoLowBitCount)),
        counts_(node.child(0, number_type(NumberType::kU64), node.count(kEliasFanoBucketCount))) {
    const uint64_t bits = 8 * type()->width();
    if (low_bits_ > bits || (counts_->size() > 0 && counts_->size() - 1 > low_bits(bits - low_bits_))) {
      node.reject("{} buckets over {} low bits do not fit {}", counts_->size(), low_bits_, type()->to_string());
    }
    if (counts_->size() > limits::kValueBytes / sizeof(uint64_t)) {
      fail(ErrorCode::kLimit, "{} buckets take over 4 GiB", counts_->size());
    }
  }

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    child().read_fixed(rows, out);
    const Vector<uint64_t>& ends = ends_.get([this] { return sum_counts(); });
    visit_unsigned(out.width, [&]<class U>() {
      const uint64_t* end = ends.begin();
      for (uint64_t i = 0; i < rows.size(); ++i) {
        if (*end <= rows[i]) end = std::upper_bound(end, ends.end(), rows[i]);
        out.as<U>()[i] |= static_cast<U>(Uint128(end - ends.begin()) << low_bits_);
      }
    });
  }

  /// The row at which each bucket ends.
  Vector<uint64_t> sum_counts() const {
    Vector<uint64_t> ends(counts_->size());
    counts_->read_fixed(counts_->all_rows(), ends.data());
    uint64_t total = 0;
    for (uint64_t& end : ends) end = total = saturating_add(total, end);
    if (total != size()) reject("the buckets hold {} rows, expected {}", total, size());
    return ends;
  }

  uint64_t low_bits_;
  ArrayPtr counts_;
  Lazy<Vector<uint64_t>> ends_;
};

ArrayPtr parse_elias_fano(const Node& node) {
  const Type& type = *node.type();
  node.expect_type(type.has_integer() && is_unsigned(type.number) && !type.nullable, "an unsigned type without nulls");
  node.expect(0, 2);
  return std::make_shared<EliasFanoArray>(node);
}

}  // namespace

extern const Encoding kEliasFanoEncoding{"vortex.elias_fano", parse_elias_fano};

}  // namespace tailrace
