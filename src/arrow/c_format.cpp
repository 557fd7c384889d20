#include "arrow/c_format.h"

#include <charconv>

#include "arrow/arrow_field.h"
#include "base/bytes.h"
#include "base/error.h"

namespace tailrace {
namespace {

// Each is in the order of its enum.
constexpr std::string_view kNumberLetters = "CSILcsilefg";
constexpr std::string_view kUnitLetters = "numsD";
constexpr std::string_view kUtf8Formats[] = {"u", "U", "vu", "U"};
constexpr std::string_view kBinaryFormats[] = {"z", "Z", "vz", "Z"};
constexpr std::string_view kListFormats[] = {"+l", "+L", "+vl", "+vL"};

// The second letter of each temporal format, in the order of the kinds from kDate on.
constexpr std::string_view kTemporalLetters = "dtsD";
// The third letter of an interval of 4, 8 and 16 bytes.
constexpr std::string_view kIntervalLetters = "MDn";

/// The numbers after the colon, of which there must be from `least` to `most`.
std::vector<int> parse_parameters(std::string_view text, size_t least, size_t most) {
  std::vector<int> numbers;
  const char* const end = text.data() + text.size();
  const char* next = text.data() + text.find(':');
  bool well_formed = true;
  while (well_formed && next != end) {
    const auto [stop, error] = std::from_chars(next + 1, end, numbers.emplace_back());
    well_formed = error == std::errc() && (stop == end || *stop == ',');
    next = stop;
  }
  if (!well_formed || numbers.size() < least || numbers.size() > most || numbers[0] < 0) {
    fail_corrupt("the Arrow format \"{}\" is malformed", text);
  }
  return numbers;
}

/// Null if `text`, which has at least three letters, is no such format.
TypePtr parse_temporal(std::string_view text, bool nullable) {
  if (const size_t interval = kIntervalLetters.find(text[2]); text[1] == 'i' && interval != std::string_view::npos) {
    return interval_type(4U << interval, nullable);
  }
  const size_t kind = kTemporalLetters.find(text[1]);
  const size_t unit = kUnitLetters.find(text[2]);
  if (kind == std::string_view::npos || unit == std::string_view::npos) return nullptr;
  const std::string zone(text[1] == 's' && text.size() > 4 ? text.substr(4) : "");
  return temporal_type(static_cast<Kind>(static_cast<size_t>(Kind::kDate) + kind), static_cast<TimeUnit>(unit),
                       nullable, zone);
}

/// The formats that have no form. Null if `text` is none of them.
TypePtr parse_type(std::string_view text, bool nullable, bool keys_sorted) {
  if (const auto number = parse_c_number(text)) return number_type(*number, nullable);
  if (text == "n") return null_type();
  if (text == "b") return bool_type(nullable);
  if (text == "+s") return struct_type({}, nullable);
  if (text == "+m") return map_type({}, {}, keys_sorted, nullable);
  if (text.starts_with("w:")) return fixed_binary_type(parse_parameters(text, 1, 1)[0], nullable);
  if (text.starts_with("+w:")) return fixed_list_type({}, parse_parameters(text, 1, 1)[0], nullable);
  if (text.starts_with("+u")) return unsupported_type("union");
  if (text.starts_with('t') && text.size() >= 3) return parse_temporal(text, nullable);
  return nullptr;
}

void append_count(size_t count, std::string& out) {
  const auto narrow = static_cast<int32_t>(count);
  out.append(reinterpret_cast<const char*>(&narrow), sizeof(narrow));
}

size_t take_count(const char*& bytes) {
  const auto count = load<int32_t>(std::exchange(bytes, bytes + sizeof(int32_t)));
  if (count < 0) fail_corrupt("the metadata of an Arrow field has a length of {}", count);
  return count;
}

std::string take_text(const char*& bytes) {
  const size_t length = take_count(bytes);
  return {std::exchange(bytes, bytes + length), length};
}

}  // namespace

std::string c_format_of(NumberType number) { return {kNumberLetters[static_cast<size_t>(number)]}; }

std::string c_format_of(const Field& field) {
  const Type& type = *field.type;
  const char unit = kUnitLetters[static_cast<size_t>(type.unit)];
  switch (type.kind) {
    case Kind::kBool: return "b";
    case Kind::kNumber: return c_format_of(type.number);
    case Kind::kDecimal: {
      const std::string digits = format("d:{},{}", int{type.precision}, int{type.scale});
      return field.width() == 16 ? digits : format("{},{}", digits, 8 * field.width());
    }
    case Kind::kDate: return {'t', 'd', unit};
    case Kind::kTime: return {'t', 't', unit};
    case Kind::kTimestamp: return format("ts{}:{}", unit, type.zone);
    case Kind::kDuration: return {'t', 'D', unit};
    case Kind::kInterval: return {'t', 'i', kIntervalLetters[type.fixed_size / 8]};
    case Kind::kUtf8: return std::string(kUtf8Formats[static_cast<size_t>(field.form.bytes)]);
    case Kind::kBinary: return std::string(kBinaryFormats[static_cast<size_t>(field.form.bytes)]);
    case Kind::kFixedBinary: return format("w:{}", type.fixed_size);
    case Kind::kList: return std::string(kListFormats[static_cast<size_t>(field.form.list)]);
    case Kind::kFixedList: return format("+w:{}", type.fixed_size);
    case Kind::kMap: return "+m";
    case Kind::kStruct:
    case Kind::kVariant: return "+s";
    case Kind::kNull:
    case Kind::kUnsupported: break;
  }
  return "n";
}

std::optional<NumberType> parse_c_number(std::string_view text) {
  const size_t index = text.size() == 1 ? kNumberLetters.find(text[0]) : std::string_view::npos;
  if (index == std::string_view::npos) return std::nullopt;
  return static_cast<NumberType>(index);
}

Field parse_c_format(std::string_view text, bool nullable, bool keys_sorted) {
  if (TypePtr type = parse_type(text, nullable, keys_sorted)) return {.type = std::move(type)};
  for (size_t i = 0; i < std::size(kListFormats); ++i) {
    const auto layout = static_cast<BytesLayout>(i);
    if (text == kUtf8Formats[i]) return {.type = utf8_type(nullable), .form = {.bytes = layout}};
    if (text == kBinaryFormats[i]) return {.type = binary_type(nullable), .form = {.bytes = layout}};
    if (text == kListFormats[i]) return {.type = list_type({}, nullable), .form = {.list = static_cast<ListLayout>(i)}};
  }
  if (!text.starts_with("d:")) return {.type = unsupported_type(format("the Arrow format \"{}\"", text))};
  const std::vector<int> parameters = parse_parameters(text, 2, 3);
  return decimal_outline(parameters[0], parameters[1], parameters.size() == 3 ? parameters[2] : 128, nullable);
}

std::string serialize_c_metadata(const Metadata& metadata) {
  std::string bytes;
  append_count(metadata.size(), bytes);
  for (const auto& [key, value] : metadata) {
    append_count(key.size(), bytes);
    bytes += key;
    append_count(value.size(), bytes);
    bytes += value;
  }
  return bytes;
}

Metadata parse_c_metadata(const char* bytes) {
  Metadata metadata;
  for (size_t left = bytes != nullptr ? take_count(bytes) : 0; left > 0; --left) {
    std::string key = take_text(bytes);
    metadata.emplace_back(std::move(key), take_text(bytes));
  }
  return metadata;
}

}  // namespace tailrace
