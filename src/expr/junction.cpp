// AND and OR.
#include <algorithm>

#include "expr/condition.h"

namespace tailrace {
namespace {

/// Picking rows out costs more than testing all of them with vector code, unless fewer than one in this many are left.
constexpr uint64_t kSparseRows = 16;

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

  Verdicts judge(RowRange rows, const Evidence& evidence) const override {
    // One part that is true settles an OR, and one that is false an AND. The others' zones need not be read there.
    const Verdict settled = is_or_ ? Verdict::kAll : Verdict::kNone;
    Verdicts verdicts = parts_.front()->judge(rows, evidence);
    for (const ConditionPtr& part : std::span(parts_).subspan(1)) {
      RowRange open = rows;
      if (verdicts.front().verdict == settled) open.begin = verdicts.front().rows.end;
      if (open.empty()) break;
      if (verdicts.back().verdict == settled) open.end = verdicts.back().rows.begin;

      Verdicts its_own;
      append_verdict(its_own, {rows.begin, open.begin}, settled);
      for (const JudgedRows& range : part->judge(open, evidence)) append_verdict(its_own, range.rows, range.verdict);
      append_verdict(its_own, {open.end, rows.end}, settled);
      verdicts = is_or_ ? either(verdicts, its_own) : both(verdicts, its_own);
    }
    return verdicts;
  }

  void add_probed_columns(std::vector<ColumnPath>& columns) const override {
    for (const ConditionPtr& part : parts_) part->add_probed_columns(columns);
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
