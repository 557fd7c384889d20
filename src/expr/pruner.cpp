#include "expr/pruner.h"

#include <algorithm>

#include "base/assert.h"

namespace tailrace {
namespace {

template <class Choose>
Verdicts combine_verdicts(std::span<const JudgedRows> a, std::span<const JudgedRows> b, const Choose& choose) {
  Verdicts combined;
  while (!a.empty() && !b.empty()) {
    const RowRange common = intersect(a.front().rows, b.front().rows);
    append_verdict(combined, common, choose(a.front().verdict, b.front().verdict));
    if (a.front().rows.end == common.end) a = a.subspan(1);
    if (b.front().rows.end == common.end) b = b.subspan(1);
  }
  TAILRACE_ASSERT(a.empty() && b.empty());
  return combined;
}

std::vector<ColumnPath> joined(std::vector<ColumnPath> first, const std::vector<ColumnPath>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class BothPruners final : public Pruner {
 public:
  BothPruners(PrunerPtr a, PrunerPtr b)
      : a_(std::move(a)),
        b_(std::move(b)),
        columns_(joined(a_->columns(), b_->columns())),
        probed_columns_(joined(a_->probed_columns(), b_->probed_columns())) {}

  const std::vector<ColumnPath>& columns() const override { return columns_; }
  const std::vector<ColumnPath>& probed_columns() const override { return probed_columns_; }

  Verdicts judge(RowRange rows, const Evidence& evidence) const override {
    return both(a_->judge(rows, evidence), b_->judge(rows, evidence));
  }

 private:
  PrunerPtr a_;
  PrunerPtr b_;
  std::vector<ColumnPath> columns_;
  std::vector<ColumnPath> probed_columns_;
};

}  // namespace

void append_verdict(Verdicts& verdicts, RowRange rows, Verdict verdict) {
  if (rows.empty()) return;
  TAILRACE_ASSERT(verdicts.empty() || verdicts.back().rows.end == rows.begin);
  if (!verdicts.empty() && verdicts.back().verdict == verdict) {
    verdicts.back().rows.end = rows.end;
  } else {
    verdicts.push_back({rows, verdict});
  }
}

Verdicts refine(const Verdicts& verdicts, Verdict open, const std::function<Verdicts(RowRange)>& judge) {
  Verdicts refined;
  for (const JudgedRows& range : verdicts) {
    if (range.verdict != open) {
      append_verdict(refined, range.rows, range.verdict);
      continue;
    }
    for (const JudgedRows& part : judge(range.rows)) append_verdict(refined, part.rows, part.verdict);
  }
  return refined;
}

Verdicts both(const Verdicts& a, const Verdicts& b) { return combine_verdicts(a, b, std::ranges::min); }
Verdicts either(const Verdicts& a, const Verdicts& b) { return combine_verdicts(a, b, std::ranges::max); }

PrunerPtr both(PrunerPtr a, PrunerPtr b) {
  if (!a || !b) return a ? a : b;
  return std::make_shared<BothPruners>(std::move(a), std::move(b));
}

}  // namespace tailrace
