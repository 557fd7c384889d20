#include "array/detached.h"

#include "array/plain.h"

namespace tailrace {

ArrayPtr detached(const Array& array, const Field& field) {
  // With offsets, and not views, the strings are copied too.
  const Field as = transform_fields(field, [](Field& part) {
    part.form.bytes = BytesLayout::kOffsets64;
    part.form.list = ListLayout::kOffsets64;
    part.form.check_utf8 = false;
    if (part.form.dictionary) part.form.dictionary = NumberType::kI32;
  });
  return column_array(decode(array, array.all_rows(), as), as);
}

}  // namespace tailrace
