// AND and OR.
#include <algorithm>

#include "expr/condition.h"

namespace tailrace {
namespace {

/// Picking rows out costs more than testing all of them with vector code, unless fewer than one in this many are left.
constexpr uint64_t kSparseRows = 16;

/// Both take ranges that are in order and apart from each other, and give such.
std::vector<RowRange> intersect_ranges(std::span<const RowRange> a, std::span<const RowRange> b) {
  std::vector<RowRange> common;
  while (!a.empty() && !b.empty()) {
    if (const RowRange range = intersect(a.front(), b.front()); !range.empty()) common.push_back(range);
    std::span<const RowRange>& ends_first = a.front().end < b.front().end ? a : b;
    ends_first = ends_first.subspan(1);
  }
  return common;
}

std::vector<RowRange> unite_ranges(std::span<const RowRange> a, std::span<const RowRange> b) {
  std::vector<RowRange> all;
  while (!a.empty() || !b.empty()) {
    std::span<const RowRange>& starts_first = b.empty() || (!a.empty() && a.front().begin < b.front().begin) ? a : b;
    const RowRange range = starts_first.front();
    starts_first = starts_first.subspan(1);
    if (all.empty() || all.back().end < range.begin) all.push_back(range);
    all.back().end = std::max(all.back().end, range.end);
  }
  return all;
}

class Junction final : public Condition {
 public:
  /// The parts are in ascending order of cost.
  Junction(Connective connective, std::vector<ConditionPtr> parts)
      : Condition(parts.back()->cost()), is_or_(connective == Connective::kOr), parts_(std::move(parts)) {}

  Bitmap mark(std::span<const ArrayPtr> arrays, const Selection& rows) const override {
    // A row stays open while every part so far was true (for AND) or none was (for OR).
    const auto stays_open = [&](const Condition& part, const Selection& asked) {
      Bitmap marks = part.mark(arrays, asked);
      if (is_or_) marks.invert();
      return marks;
    };
    Bitmap open = stays_open(*parts_.front(), rows);
    for (const ConditionPtr& part : std::span(parts_).subspan(1)) {
      const uint64_t count = open.view().count_set();
      if (count == 0) break;
      if (part->cost() == Cost::kVectorized && count >= rows.size() / kSparseRows) {
        open.and_with(stays_open(*part, rows).view());
      } else {
        const Selection positions = Selection::from_mask(open.view());
        const Bitmap still_open = stays_open(*part, rows.pick(positions));
        still_open.view().for_each(false, [&](uint64_t i) { open.set(positions[i], false); });
      }
    }
    if (is_or_) open.invert();
    return open;
  }

  std::vector<RowRange> prune(RowRange rows, const Filter::Zones& zones) const override {
    std::vector<RowRange> kept = parts_.front()->prune(rows, zones);
    for (const ConditionPtr& part : std::span(parts_).subspan(1)) {
      // Once the answer is settled, the other columns' zones need not be read.
      if (is_or_ ? kept.size() == 1 && kept.front() == rows : kept.empty()) break;
      kept = is_or_ ? unite_ranges(kept, part->prune(rows, zones))
                    : intersect_ranges(kept, part->prune({kept.front().begin, kept.back().end}, zones));
    }
    return kept;
  }

 private:
  bool is_or_;
  std::vector<ConditionPtr> parts_;
};

}  // namespace

ConditionPtr junction_condition(Connective connective, std::vector<ConditionPtr> parts) {
  if (parts.empty()) return constant_condition(connective == Connective::kAnd);
  if (parts.size() == 1) return parts.front();
  std::ranges::stable_sort(parts, {}, &Condition::cost);
  return std::make_shared<Junction>(connective, std::move(parts));
}

}  // namespace tailrace
