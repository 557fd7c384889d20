#include "text/random_table.h"

#include <cmath>

#include "array/plain.h"
#include "base/int256.h"

namespace tailrace::testing {
namespace {

constexpr uint64_t kRowsPerMood = 300;

template <class T>
Buffer exactly(const std::vector<T>& values) {
  const auto copy = std::make_shared<std::vector<T>>(values);
  return {std::as_bytes(std::span(*copy)), copy};
}

ArrayPtr offsets_array(const std::vector<int64_t>& offsets) {
  return fixed_array(number_type(NumberType::kI64), offsets.size(), exactly(offsets), sizeof(int64_t));
}

}  // namespace

Buffer RandomColumns::bits(uint64_t rows, bool mostly_set) {
  std::vector<uint8_t> bytes(ceil_div(rows, 8));
  for (uint8_t& byte : bytes) byte = mostly_set && below(24) != 0 ? 0xff : random_();
  return exactly(bytes);
}

double RandomColumns::floating(unsigned mood) {
  constexpr double kEdges[] = {0, -0.0, NAN, INFINITY, 1e-5, 9.9e-6, 1e7, 9999999.9999999, 1e15, 1e16, 1e23, 5e-324};
  const double sign = below(2) == 0 ? 1 : -1;
  if (below(40) == 0) return sign * kEdges[below(std::size(kEdges))];
  if (mood % 8 == 0) return std::bit_cast<double>(random_());
  if (mood % 8 == 1) return static_cast<float>(below(1'000'000'000)) / 1e6F;  // Widened floats have many ties.
  const auto digits = static_cast<double>(below(std::pow(10, 1 + mood % 17)));
  return sign * digits / std::pow(10, below(1 + mood % 11));
}

Buffer RandomColumns::fixed_values(const Field& field, uint64_t rows) {
  const unsigned width = field.width();
  std::vector<std::byte> bytes(rows * width);
  unsigned mood = 0;
  for (uint64_t row = 0; row < rows; ++row) {
    if (row % kRowsPerMood == 0) mood = below(1000);
    std::byte* out = &bytes[row * width];
    if (field.type->has_float()) {
      width == 4 ? store(out, static_cast<float>(floating(mood))) : store(out, floating(mood));
      continue;
    }
    // Mostly up to some number of digits, with many that lie at a power of ten or end in zeros.
    const bool any_bits = mood % 5 == 0;
    const unsigned digits = below(1 + mood % (mood % 5 == 1 ? 76 : 18));
    Int256 value;
    for (unsigned i = below(3) == 0 ? below(digits + 1) : 0; i < digits; ++i) {
      value = value + Int256::power_of_ten(i) * below(10);
    }
    if (below(8) == 0) value = Int256::power_of_ten(digits) - below(2);
    if (below(2) == 0) value = -value;
    if (any_bits) std::ranges::generate(value.words, std::ref(random_));
    std::memcpy(out, value.words.data(), width);
    if (any_bits && below(8) == 0) {  // The least or the greatest.
      const bool least = below(2) == 0;
      std::memset(out, least ? 0 : 0xff, width);
      out[width - 1] ^= std::byte{0x80};
    }
  }
  return exactly(bytes);
}

std::string RandomColumns::text(unsigned mood, bool is_binary) {
  constexpr std::string_view kPlain[] = {"a", "word ", "0", "é", "水車", "🌊", "/", "\x7f", "\u2028"};
  constexpr std::string_view kSpecial[] = {"\"", "\\", ",", "\r\n", "\t", "\x1f", "\b", "=", "-", "@", {"\0", 1}};
  std::string value;
  for (uint64_t parts = mood % 2 + below(below(10) == 0 ? 60 : 6); parts > 0; --parts) {
    if (is_binary) {
      value += static_cast<char>(random_());
    } else {
      value += mood % 3 == 0 && below(8) == 0 ? kSpecial[below(std::size(kSpecial))] : kPlain[below(std::size(kPlain))];
    }
  }
  return value;
}

ArrayPtr RandomColumns::strings(const Field& field, uint64_t rows, ArrayPtr validity) {
  std::vector<char> bytes;
  std::vector<int64_t> offsets{0};
  unsigned mood = 0;
  for (uint64_t row = 0; row < rows; ++row) {
    if (row % kRowsPerMood == 0) mood = below(1000);
    std::ranges::copy(text(mood, field.type->kind == Kind::kBinary), std::back_inserter(bytes));
    offsets.push_back(std::ssize(bytes));
  }
  const ArrayPtr array = offset_strings_array(field.type, offsets_array(offsets), exactly(bytes), std::move(validity));
  return column_array(decode(*array, array->all_rows(), field), field);
}

ArrayPtr RandomColumns::array(const Field& field, uint64_t rows) {
  const TypePtr& type = field.type;
  const ArrayPtr validity = type->nullable ? bool_array(bool_type(), rows, bits(rows, true), 0) : nullptr;
  switch (type->shape()) {
    case Shape::kNull: return null_array(type, rows);
    case Shape::kBits: return bool_array(type, rows, bits(rows, false), 0, validity);
    case Shape::kFixed: return fixed_array(type, rows, fixed_values(field, rows), field.width(), validity);
    case Shape::kBytes: return strings(field, rows, validity);
    case Shape::kFixedList:
      return fixed_list_array(type, rows, array(type->element(), rows * type->fixed_size), validity);
    case Shape::kList: {
      std::vector<int64_t> offsets{0};
      for (uint64_t row = 0; row < rows; ++row) offsets.push_back(offsets.back() + below(below(200) == 0 ? 300 : 4));
      return list_array(type, offsets_array(offsets), array(type->element(), offsets.back()), validity);
    }
    case Shape::kStruct: break;
  }
  std::vector<ArrayPtr> children;
  for (const Field& child : type->fields) children.push_back(array(child, rows));
  return struct_array(type, rows, std::move(children), validity);
}

}  // namespace tailrace::testing
