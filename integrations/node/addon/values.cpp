#include "addon/values.h"

#include <cmath>

#include "api/options.h"
#include "api/scan_options.h"

#include "api/error_names.h"

namespace tailrace::node {
namespace {

std::string to_string(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }

std::span<const std::byte> to_span(const Napi::Value& value) {
  const auto array = value.As<Napi::Uint8Array>();
  return std::as_bytes(std::span(array.Data(), array.ElementLength()));
}

template <class Convert>
auto to_vector(const Napi::Value& value, Convert convert) {
  const auto array = value.As<Napi::Array>();
  std::vector<decltype(convert(value))> items;
  items.reserve(array.Length());
  for (uint32_t i = 0; i < array.Length(); ++i) items.push_back(convert(array.Get(i)));
  return items;
}

Options to_options(const Napi::Value& pairs) {
  return to_vector(pairs, [](const Napi::Value& pair) {
    const std::vector<std::string> parts = to_strings(pair);
    return std::pair(parts.at(0), parts.at(1));
  });
}

Request::Input to_input(const Napi::Value& value) {
  if (value.IsString()) return to_string(value);
  // A reference to the buffer can be dropped only on this thread, so the caller holds it and the owner is a token.
  return SharedBytes{to_span(value), std::make_shared<bool>()};
}

Literal from_number(double number) {
  constexpr double kMostSafeInteger = 0x1p53 - 1;
  if (std::abs(number) <= kMostSafeInteger && std::trunc(number) == number) return static_cast<int64_t>(number);
  return number;
}

Literal to_literal(const Napi::Value& value) {
  if (value.IsNull()) return nullptr;
  if (value.IsBoolean()) return value.As<Napi::Boolean>().Value();
  if (value.IsNumber()) return from_number(value.As<Napi::Number>().DoubleValue());
  if (value.IsBigInt()) {
    bool fits = false;
    const int64_t integer = value.As<Napi::BigInt>().Int64Value(&fits);
    return fits ? Literal(integer) : Literal::Decimal{value.ToString().Utf8Value()};
  }
  if (value.IsString()) return to_string(value);
  if (value.IsDate()) {
    const auto milliseconds = static_cast<int64_t>(value.As<Napi::Date>().ValueOf());
    return Literal::Timestamp{.seconds = milliseconds / 1000, .nanoseconds = milliseconds % 1000 * 1'000'000};
  }
  if (value.IsArray()) return Literal::List{to_vector(value, to_literal)};
  const std::span<const std::byte> bytes = to_span(value);
  return Literal::Binary{std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size())};
}

const char* kind_name(OptionKind kind) {
  switch (kind) {
    case OptionKind::kSwitch: return "switch";
    case OptionKind::kInteger: return "integer";
    case OptionKind::kBytes: return "size";
    case OptionKind::kJson: return "json";
    case OptionKind::kList: return "texts";
    case OptionKind::kPerColumn: return "textByColumn";
    case OptionKind::kSchema:
    case OptionKind::kText: break;
  }
  return "text";
}

const char* kind_name(ScanValue value) {
  switch (value) {
    case ScanValue::kNames: return "texts";
    case ScanValue::kCount: return "integer";
    case ScanValue::kRows: return "integers";
    case ScanValue::kRowRange: return "range";
    case ScanValue::kColumnValues: return "valueByColumn";
    case ScanValue::kNewNames: return "textByColumn";
    case ScanValue::kName:
    case ScanValue::kCondition:
    case ScanValue::kStringLayout: break;
  }
  return "text";
}

Napi::String from_text(Napi::Env env, std::string_view text) { return Napi::String::New(env, std::string(text)); }

}  // namespace

Request to_request(const Napi::Object& request) {
  return {.inputs = to_vector(request.Get("inputs"), to_input),
          .is_list = request.Get("isList").ToBoolean(),
          .format = to_string(request.Get("format")),
          .input_options = to_options(request.Get("input")),
          .scan_options = to_options(request.Get("scan")),
          .output_options = to_options(request.Get("output")),
          .run_options = to_options(request.Get("run")),
          .empty_lists = to_strings(request.Get("emptyLists")),
          .params = to_vector(request.Get("params"), to_literal)};
}

std::vector<std::string> to_strings(const Napi::Value& array) { return to_vector(array, to_string); }

Napi::Array from_strings(Napi::Env env, const std::vector<std::string>& strings) {
  Napi::Array array = Napi::Array::New(env, strings.size());
  for (uint32_t i = 0; i < strings.size(); ++i) array.Set(i, strings[i]);
  return array;
}

Napi::Value from_bytes(Napi::Env env, const SharedBytes& bytes) {
  if (bytes.span.empty()) return Napi::Buffer<std::byte>::New(env, 0);
  // The finalizer holds the owner. Only a runtime that forbids outside memory, as Electron does, gets a copy.
  return Napi::Buffer<std::byte>::NewOrCopy(env, const_cast<std::byte*>(bytes.span.data()), bytes.span.size(),
                                            [owner = bytes.owner](Napi::Env, std::byte*) {});
}

Napi::Value from_error(Napi::Env env, const Error& error) {
  Napi::Object object = Napi::Error::New(env, error.what()).Value();
  object.Set("code", code_name(error.code()));
  return object;
}

Napi::Array describe_options(Napi::Env env) {
  Napi::Array rows = Napi::Array::New(env);
  const auto add_row = [&](const auto& option, const char* group, const char* kind, std::string_view choices) {
    Napi::Object row = Napi::Object::New(env);
    row.Set("name", from_text(env, option.name));
    row.Set("group", group);
    row.Set("kind", kind);
    row.Set("help", from_text(env, option.help));
    row.Set("choices", from_text(env, choices));
    rows.Set(rows.Length(), row);
  };
  for (const Option& option : all_options()) {
    const char* group = option.direction == Direction::kInput ? "input" : "output";
    add_row(option, group, kind_name(option.kind), option.choices);
  }
  for (const ScanOption& option : all_scan_options()) {
    if (option.audience != ScanAudience::kEngines) add_row(option, "scan", kind_name(option.takes()), "");
  }
  return rows;
}

}  // namespace tailrace::node
