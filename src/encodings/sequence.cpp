// Integers in equal steps: row i is base + i * step.
#include "array/fixed_array.h"
#include "encodings/scalar.h"
#include "encodings/serialize.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

/// Both are scalars. The step is an integer of either sign.
enum SequenceField : uint64_t { kSequenceBase = 1, kSequenceStep = 2 };

class SequenceArray final : public FixedArray {
 public:
  explicit SequenceArray(const Node& node) : FixedArray("vortex.sequence", node.type(), node.size()) {
    node.expect_type(type()->has_integer(), "an integer type");
    node.expect(0, 0);
    if (size() == 0) node.reject("expected at least one row");
    const Int128 base = parse_integer_scalar(node.metadata().bytes(kSequenceBase));
    const Int128 step = parse_integer_scalar(node.metadata().bytes(kSequenceStep));
    if (!node.wraps() && !(holds(type()->number, base) && holds(type()->number, base + step * (size() - 1)))) {
      node.reject("the values do not fit {}", name_of(type()->number));
    }
    base_ = base;
    step_ = step;
  }

  Bitmap validity(const Selection&) const override { return {}; }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    kernels::fill_sequence(out.data, rows.size(), out.width, base_ + rows.begin * step_, step_);
  }

  void read_list(const Selection& rows, FixedSpan out) const override {
    visit_unsigned(out.width, [&]<class U>() {
      for (uint64_t i = 0; i < rows.size(); ++i) out.as<U>()[i] = base_ + rows[i] * step_;
    });
  }

  uint64_t base_ = 0;
  uint64_t step_ = 0;
};

}  // namespace

extern const Encoding kSequenceEncoding{"vortex.sequence", parse_as<SequenceArray>};

StoredNode store_sequence(std::string_view base_scalar, std::string_view step_scalar) {
  return {kSequenceEncoding.id,
          ProtoWriter().bytes(kSequenceBase, base_scalar).bytes(kSequenceStep, step_scalar).finish()};
}

}  // namespace tailrace
