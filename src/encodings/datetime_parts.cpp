// Timestamps as days, seconds and fractions of a second, of which the last two are often constant. All can be negative.
//   Children: days, with the nulls; seconds; fractions of a second.
#include "array/fixed_array.h"
#include "encodings/serialize.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

enum DateTimeField : uint64_t { kDateTimeDaysType = 1, kDateTimeSecondsType = 2, kDateTimeSubsecondsType = 3 };

class DateTimePartsArray final : public RowwiseArray {
 public:
  explicit DateTimePartsArray(const Node& node)
      : RowwiseArray("vortex.datetimeparts", node.type(),
                     node.child(0, node.integer_type(kDateTimeDaysType, node.type()->nullable), node.size())),
        seconds_(node.child(1, node.integer_type(kDateTimeSecondsType), node.size())),
        subseconds_(node.child(2, node.integer_type(kDateTimeSubsecondsType), node.size())) {
    node.expect_type(type()->kind == Kind::kTimestamp, "a timestamp type");
    node.expect(0, 3);
  }

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    constexpr uint64_t kSecondsPerDay = 86'400;
    alignas(64) uint64_t part[kBlockRows];
    read_resized(child(), rows, out);
    read_resized(*seconds_, rows, part);
    kernels::multiply_add(out.as<uint64_t>(), rows.size(), kSecondsPerDay, part);
    read_resized(*subseconds_, rows, part);
    kernels::multiply_add(out.as<uint64_t>(), rows.size(), ticks_per_second(type()->unit), part);
  }

  ArrayPtr seconds_;
  ArrayPtr subseconds_;
};

}  // namespace

extern const Encoding kDateTimePartsEncoding{"vortex.datetimeparts", parse_as<DateTimePartsArray>};

StoredNode store_datetime_parts(StoredIntegers days, StoredIntegers seconds, StoredIntegers subseconds) {
  ProtoWriter metadata;
  metadata.integer(kDateTimeDaysType, days.type_code())
      .integer(kDateTimeSecondsType, seconds.type_code())
      .integer(kDateTimeSubsecondsType, subseconds.type_code());
  NodeWriter node(kDateTimePartsEncoding.id, metadata.finish());
  return node.child(std::move(days.node)).child(std::move(seconds.node)).child(std::move(subseconds.node)).finish();
}

}  // namespace tailrace
