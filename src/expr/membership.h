#pragma once

#include <memory>

#include "array/value_test.h"
#include "expr/value_set.h"

namespace tailrace {

/// A test, and whether the values that are wanted are those that fail it.
struct SignedTest {
  std::shared_ptr<const ValueTest> test;
  bool negated = false;
};

/// The quickest way to tell the keys `inside` from those `outside`. Neither set is empty, and together they are
/// ValueSet::all_of() the type.
SignedTest make_set_test(const TypePtr& type, const ValueSet& inside, const ValueSet& outside);

}  // namespace tailrace
