#include "array/builder.h"
#include "array/operators.h"

namespace tailrace {
namespace {

class ZipArray final : public Array {
 public:
  ZipArray(ArrayPtr condition, ArrayPtr if_true, ArrayPtr if_false)
      : Array("zip", if_true->type()->nullable ? if_true->type() : if_false->type(), condition->size()),
        condition_(std::move(condition)),
        if_true_(std::move(if_true)),
        if_false_(std::move(if_false)) {}

  Bitmap validity(const Selection& rows) const override {
    Bitmap first = if_true_->validity(rows);
    Bitmap second = if_false_->validity(rows);
    if (first.empty() && second.empty()) return {};
    if (first.empty()) first.resize(rows.size(), true);
    if (second.empty()) second.resize(rows.size(), true);
    const Bitmap chosen = read_bits(*condition_, rows);
    for (size_t i = 0; i < first.word_count(); ++i) {
      first.words()[i] = (first.words()[i] & chosen.words()[i]) | (second.words()[i] & ~chosen.words()[i]);
    }
    return first;
  }

  void append_values(const Selection& rows, Builder& out) const override {
    const Sides sides = split(rows);
    append_interleaved(sides.chosen.view(), *if_true_, sides.true_rows, *if_false_, sides.false_rows, out);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const Sides sides = split(rows);
    const auto bytes = [&](const Array& side, const Selection& part) {
      return part.empty() ? 0 : side.variable_bytes(part, measure);
    };
    return saturating_add(bytes(*if_true_, sides.true_rows), bytes(*if_false_, sides.false_rows));
  }

  ArrayPtr field(size_t index) const override {
    return zip(condition_, if_true_->field(index), if_false_->field(index));
  }

 private:
  struct Sides {
    Bitmap chosen;
    Selection true_rows;
    Selection false_rows;
  };

  Sides split(const Selection& rows) const {
    Bitmap chosen = read_bits(*condition_, rows);
    Bitmap others(chosen.view());
    others.invert();
    Selection true_rows = rows.filter(chosen.view());
    return {std::move(chosen), std::move(true_rows), rows.filter(others.view())};
  }

  ArrayPtr condition_;
  ArrayPtr if_true_;
  ArrayPtr if_false_;
};

}  // namespace

void append_interleaved(BitView from_first, const Array& first, const Selection& first_rows, const Array& second,
                        const Selection& second_rows, Builder& out) {
  if (second_rows.empty()) return first.append_values(first_rows, out);
  if (first_rows.empty()) return second.append_values(second_rows, out);

  // Each side is decoded in one call, however short the runs of the condition are, and the rows are then interleaved.
  const auto both = Builder::make(out.gather_form(), from_first.size());
  first.append_to(first_rows, *both);
  second.append_to(second_rows, *both);
  Vector<uint32_t> indices(from_first.size());
  uint32_t next_first = 0;
  auto next_second = static_cast<uint32_t>(first_rows.size());
  from_first.for_each(true, [&](uint64_t i) { indices[i] = next_first++; });
  from_first.for_each(false, [&](uint64_t i) { indices[i] = next_second++; });
  out.append_gathered(both->finish(), indices);
}

ArrayPtr zip(ArrayPtr condition, ArrayPtr if_true, ArrayPtr if_false) {
  return std::make_shared<ZipArray>(std::move(condition), std::move(if_true), std::move(if_false));
}

}  // namespace tailrace
