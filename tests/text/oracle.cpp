#include "text/oracle.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>

#include "base/format.h"

namespace tailrace::testing {
namespace {

// Spellings

std::string integer_text(const std::byte* bytes, unsigned width, bool is_signed) {
  std::vector<unsigned> base256(width);
  for (unsigned i = 0; i < width; ++i) base256[i] = std::to_integer<unsigned>(bytes[width - 1 - i]);
  const bool negative = is_signed && base256[0] >= 128;
  if (negative) {
    for (unsigned& part : base256) part = 255 - part;
    ++base256.back();  // May be 256, which the division below allows.
  }
  std::string digits;
  do {
    base256.erase(base256.begin(), std::find_if(base256.begin(), base256.end() - 1, std::identity()));
    unsigned rest = 0;
    for (unsigned& part : base256) {
      rest = rest * 256 + part;
      part = rest / 10;
      rest %= 10;
    }
    digits.insert(digits.begin(), static_cast<char>('0' + rest));
  } while (std::ranges::any_of(base256, std::identity()));
  return negative ? "-" + digits : digits;
}

/// An integer's text times 10^-scale.
std::string with_point(std::string digits, int scale) {
  if (digits[0] == '-') return "-" + with_point(digits.substr(1), scale);
  if (scale <= 0) return digits == "0" ? digits : digits + std::string(-scale, '0');
  if (std::ssize(digits) <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
  return digits.insert(digits.size() - scale, ".");
}

std::string without_trailing_zeros(std::string number) {
  if (number.find('.') == std::string::npos) return number;
  number.erase(number.find_last_not_of('0') + 1);
  if (number.ends_with('.')) number.pop_back();
  return number;
}

struct Scientific {
  std::string digits;
  int exponent;  // Of the first digit.

  template <class Float, class... Precision>
  explicit Scientific(Float magnitude, Precision... precision) {
    char text[800];
    digits.assign(text,
                  std::to_chars(text, std::end(text), magnitude, std::chars_format::scientific, precision...).ptr);
    exponent = std::stoi(digits.substr(digits.find('e') + 1));
    digits.resize(digits.find('e'));
    std::erase(digits, '.');
  }

  std::string positional() const { return with_point(digits, static_cast<int>(digits.size()) - 1 - exponent); }
};

template <class Float>
std::string float_text(Float value) {
  if (std::isnan(value)) return "NaN";
  if (std::signbit(value)) return "-" + float_text(-value);
  if (std::isinf(value)) return "Infinity";
  const Scientific number(value);
  if (number.exponent < -5 || number.exponent >= 16) {
    return format("{}e{}", with_point(number.digits, static_cast<int>(number.digits.size()) - 1), number.exponent);
  }
  return number.positional() + (value == std::trunc(value) ? ".0" : "");
}

std::string cube_float_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::signbit(value)) return "-" + cube_float_text(-value);
  if (std::isinf(value)) return "inf";
  const Scientific even(value);
  if (even.digits.size() < 16) return even.positional();  // Shorter forms have no rival.

  const std::string exact = Scientific(value, 770).digits;
  const bool rounded_down_from_tie = exact.substr(0, exact.find_last_not_of('0') + 1) == even.digits + "5";
  Scientific larger = even;
  ++larger.digits.back();
  return rounded_down_from_tie && std::stod(larger.positional()) == value ? larger.positional() : even.positional();
}

Int128 round_down(Int128 value, Int128 divisor) { return value / divisor - (value % divisor < 0); }

std::string fraction_text(Int128 nanoseconds) {
  std::string text = format(".{:09}", static_cast<int64_t>(nanoseconds % 1'000'000'000));
  while (text.ends_with("000")) text.resize(text.size() - 3);
  return text == "." ? "" : text;
}

/// To the second.
std::string datetime_text(Int128 seconds) {
  constexpr Int128 kFourCenturies = Int128{146'097} * 86'400;
  const auto cycles = static_cast<int64_t>(round_down(seconds, kFourCenturies));
  const auto rest = static_cast<time_t>(seconds - cycles * kFourCenturies);
  tm parts{};
  gmtime_r(&rest, &parts);
  const int64_t year = 1900 + parts.tm_year + 400 * cycles;
  const char* sign = year < 0 ? "-" : year > 9999 ? "+" : "";
  return format("{}{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", sign, std::abs(year), parts.tm_mon + 1, parts.tm_mday,
                parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::string temporal_text(const Type& type, Int128 nanoseconds) {
  const bool is_span = type.kind == Kind::kTime || type.kind == Kind::kDuration;
  if (is_span && nanoseconds < 0) return "-" + temporal_text(type, -nanoseconds);
  const Int128 seconds = round_down(nanoseconds, 1'000'000'000);
  const std::string fraction = fraction_text(nanoseconds - seconds * 1'000'000'000);
  const auto span = static_cast<uint64_t>(seconds);
  if (type.kind == Kind::kDuration) return format("PT{}{}S", span, fraction);
  if (type.kind == Kind::kTime) return format("{:02}:{:02}:{:02}{}", span / 3600, span / 60 % 60, span % 60, fraction);
  const std::string datetime = datetime_text(seconds);
  if (type.kind == Kind::kDate) return datetime.substr(0, datetime.find('T'));
  return datetime + fraction + (type.zone.empty() ? "" : "Z");
}

std::string base64_text(std::string_view bytes) {
  std::string bits;
  for (const char byte : bytes) bits += format("{:08b}", static_cast<unsigned char>(byte));
  bits.resize(round_up(bits.size(), 6), '0');
  std::string text;
  for (size_t i = 0; i < bits.size(); i += 6) {
    text +=
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[std::stoi(bits.substr(i, 6), nullptr, 2)];
  }
  text.resize(round_up(text.size(), 4), '=');
  return text;
}

// Materializing

struct Value {
  enum Kind : uint8_t { kNull, kWord, kNotFinite, kString, kList, kObject };

  Kind kind = kNull;
  std::string text = {};
  std::vector<Value> items = {};  // An object's keys and values alternate.
};

struct Materializer {
  bool cube;
  bool quote_big_numbers;

  Value number(std::string text, bool is_big) const {
    return {cube || (is_big && quote_big_numbers) ? Value::kString : Value::kWord, std::move(text)};
  }

  template <class Float>
  Value floating(Float value) const {
    if (cube) return {Value::kString, cube_float_text(value)};
    return {std::isfinite(value) ? Value::kWord : Value::kNotFinite, float_text(value)};
  }

  Value temporal(const Type& type, const std::byte* bytes) const {
    constexpr Int128 kNanoseconds[] = {1, 1000, 1'000'000, 1'000'000'000, 86'400'000'000'000};
    const int64_t ticks = type.width() == 4 ? load<int32_t>(bytes) : load<int64_t>(bytes);
    const Int128 nanoseconds = ticks * kNanoseconds[static_cast<size_t>(type.unit)];
    if (!cube) return {Value::kString, temporal_text(type, nanoseconds)};
    const Int128 seconds = round_down(nanoseconds, 1'000'000'000);
    if (seconds < -8'334'601'228'800 || seconds > 8'210'266'876'799) return {};
    const auto milliseconds = static_cast<int>((nanoseconds - seconds * 1'000'000'000) / 1'000'000);
    return {Value::kString, format("{}.{:03}", datetime_text(seconds), milliseconds)};
  }

  Value fixed(const Field& field, const std::byte* bytes) const {
    const Type& type = *field.type;
    if (type.kind == Kind::kDecimal) {
      const std::string digits = integer_text(bytes, field.width(), true);
      if (!cube) return number(with_point(digits, type.scale), true);
      return number(without_trailing_zeros(with_point(digits, std::max<int>(type.scale, 0))), true);
    }
    if (type.kind != Kind::kNumber) return temporal(type, bytes);
    if (type.number == NumberType::kF32) return floating(load<float>(bytes));
    if (type.number == NumberType::kF64) return floating(load<double>(bytes));
    return number(integer_text(bytes, type.width(), is_signed_integer(type.number)), type.width() == 8);
  }

  Value list(const Column& column, const Type& type, uint64_t row) const {
    const auto start = [&](uint64_t of) -> uint64_t {
      return type.kind == Kind::kFixedList ? of * type.fixed_size : column.offsets.as<int64_t>()[of];
    };
    Value elements{Value::kList};
    for (uint64_t i = start(row); i < start(row + 1); ++i)
      elements.items.push_back(at(column.children[0], type.element(), i));
    if (type.kind != Kind::kMap || type.element().type->fields[0].type->kind != Kind::kUtf8) return elements;
    Value object{Value::kObject};
    for (const Value& entry : elements.items) object.items.insert(object.items.end(), {entry.items[1], entry.items[3]});
    return object;
  }

  Value at(const Column& column, const Field& field, uint64_t row) const {
    const Type& type = *field.type;
    if (!column.is_valid(row)) return {};
    if (type.shape() == Shape::kFixed) return fixed(field, column.values.data() + row * field.width());
    switch (type.kind) {
      case Kind::kBool: return {Value::kWord, column.bits()[row] ? "true" : "false"};
      case Kind::kUtf8: return {Value::kString, std::string(column.string_at(row))};
      case Kind::kBinary: return {Value::kString, base64_text(column.string_at(row))};
      case Kind::kFixedBinary: {
        const std::string_view all = text_of(column.children[0].values.span());
        return {Value::kString, base64_text(all.substr(row * type.fixed_size, type.fixed_size))};
      }
      case Kind::kStruct: {
        Value object{Value::kObject};
        for (size_t i = 0; i < type.fields.size(); ++i) {
          object.items.push_back({Value::kString, type.fields[i].name});
          object.items.push_back(at(column.children[i], type.fields[i], row));
        }
        return object;
      }
      default: return list(column, type, row);
    }
  }
};

// Writing

void write_json_string(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= 0x20 && c != '"' && c != '\\') {
      out += c;
    } else if (kEscaped.find(c) != std::string_view::npos) {
      out += {'\\', "\"\\bfnrt"[kEscaped.find(c)]};
    } else {
      out += format("\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

void write_json(const Value& value, std::string& out) {
  if (value.kind == Value::kString) return write_json_string(value.text, out);
  if (value.kind != Value::kList && value.kind != Value::kObject) {
    out += value.kind == Value::kWord ? value.text : "null";
    return;
  }
  const bool is_object = value.kind == Value::kObject;
  out += is_object ? '{' : '[';
  for (size_t i = 0; i < value.items.size(); ++i) {
    if (i != 0) out += is_object && i % 2 == 1 ? ':' : ',';
    write_json(value.items[i], out);
  }
  out += is_object ? '}' : ']';
}

std::string json(const Value& value) {
  std::string out;
  write_json(value, out);
  return out;
}

std::string csv_field(const Value& value, bool spreadsheet) {
  if (value.kind < Value::kString) return value.text;
  std::string text = value.kind == Value::kString ? value.text : json(value);
  if (spreadsheet && text.find_first_of("=+-@\t\r\n") == 0) text.insert(0, "'");
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_line(const Value& row, bool spreadsheet) {
  std::string line;
  for (size_t i = 0; i < row.items.size(); ++i) line += (i == 0 ? "" : ",") + csv_field(row.items[i], spreadsheet);
  return line + "\r\n";
}

}  // namespace

std::string oracle_write(const Column& table, const Field& schema, std::string_view format, OracleOptions options) {
  const Materializer materializer{format.starts_with("cube"), options.quote_big_numbers};
  const std::vector<Field>& fields = schema.type->fields;
  Value names{Value::kList};
  for (const Field& field : fields) names.items.push_back({Value::kString, field.name});

  const bool by_column = format == "cube-columnar";
  const bool keyed = format == "json" || format == "ndjson" || format == "cube-default";
  Value data{Value::kList};
  data.items.resize(by_column ? fields.size() : table.size, {keyed ? Value::kObject : Value::kList});
  for (uint64_t row = 0; row < table.size; ++row) {
    for (size_t i = 0; i < fields.size(); ++i) {
      std::vector<Value>& items = data.items[by_column ? i : row].items;
      if (keyed) items.push_back(names.items[i]);
      items.push_back(materializer.at(table.children[i], fields[i], row));
    }
  }

  if (format == "json") return json(data) + "\n";
  if (format == "cube-default") return json(data);
  if (materializer.cube)
    return "{\"members\":" + json(names) + (by_column ? ",\"columns\":" : ",\"dataset\":") + json(data) + "}";
  std::string out = format == "csv" ? (options.spreadsheet ? "\ufeff" : "") + csv_line(names, options.spreadsheet) : "";
  for (const Value& row : data.items) out += format == "csv" ? csv_line(row, options.spreadsheet) : json(row) + "\n";
  return out;
}

}  // namespace tailrace::testing
