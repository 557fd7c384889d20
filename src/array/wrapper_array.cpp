#include "array/wrapper_array.h"

namespace tailrace {

template <class Ask>
auto WrapperArray::forward(const Selection& rows, uint64_t row_count, const Ask& ask) const {
  try {
    return ask(target(row_count), target_rows(rows));
  } catch (const Error& error) {
    const std::string text = place();
    if (text.empty()) throw;
    rethrow_at(error, text);
  }
}

Bitmap WrapperArray::validity(const Selection& rows) const {
  // Validity is a small part of any array, so it is no reason to load the rest.
  return forward(rows, 0, [](const Array& array, const Selection& its_rows) { return array.validity(its_rows); });
}

void WrapperArray::append_values(const Selection& rows, Builder& out) const {
  forward(rows, rows.size(),
          [&](const Array& array, const Selection& its_rows) { array.append_values(its_rows, out); });
}

void WrapperArray::read_fixed(const Selection& rows, FixedSpan out) const {
  forward(rows, rows.size(), [&](const Array& array, const Selection& its_rows) { array.read_fixed(its_rows, out); });
}

uint64_t WrapperArray::variable_bytes(const Selection& rows, Measure measure) const {
  return forward(rows, rows.size(), [&](const Array& array, const Selection& its_rows) {
    return array.variable_bytes(its_rows, measure);
  });
}

std::optional<Coded> WrapperArray::coded(const Selection& rows, const Field& entries) const {
  return forward(rows, rows.size(),
                 [&](const Array& array, const Selection& its_rows) { return array.coded(its_rows, entries); });
}

Bitmap WrapperArray::test(const ValueTest& test, const Selection& rows) const {
  return forward(rows, rows.size(),
                 [&](const Array& array, const Selection& its_rows) { return array.test(test, its_rows); });
}

uint64_t WrapperArray::chunk_end(uint64_t row) const { return target(0).chunk_end(row); }

}  // namespace tailrace
