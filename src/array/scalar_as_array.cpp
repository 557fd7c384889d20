#include "array/scalar_as_array.h"

#include "array/plain.h"

namespace tailrace {
namespace {

template <class T>
Buffer buffer_of_one(const T& value) {
  return Buffer::copy_of(std::as_bytes(std::span(&value, 1)));
}

Buffer float_buffer(double value, unsigned width) {
  std::byte bytes[sizeof(double)];
  store_float(value, width, bytes);
  return Buffer::copy_of({bytes, width});
}

ArrayPtr bytes_as_array(const std::string& value, const TypePtr& type) {
  const Buffer bytes = Buffer::copy_of(bytes_of(value));
  if (type->kind == Kind::kFixedBinary) {
    return fixed_list_array(type, 1, fixed_array(type->element().type, bytes.size(), bytes, 1));
  }
  const uint64_t offsets[] = {0, bytes.size()};
  return offset_strings_array(type, fixed_array(number_type(NumberType::kU64), 2, buffer_of_one(offsets), 8), bytes);
}

}  // namespace

ArrayPtr scalar_as_array(const Scalar& value, const TypePtr& type) {
  if (const auto* bytes = std::get_if<std::string>(&value)) return bytes_as_array(*bytes, type);
  if (const auto* flag = std::get_if<bool>(&value)) return bool_array(type, 1, buffer_of_one(*flag), 0);
  const unsigned width = type->width();
  if (const auto* number = std::get_if<double>(&value))
    return fixed_array(type, 1, float_buffer(*number, width), width);
  return fixed_array(type, 1, buffer_of_one(std::get<Int256>(value).words).slice(0, width), width);
}

}  // namespace tailrace
