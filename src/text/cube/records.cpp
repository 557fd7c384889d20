#include "text/cube/records.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"
#include "text/cube/values.h"
#include "values/parse.h"
#include "values/print.h"

namespace tailrace::text {
namespace {

using Kind = Json::Kind;

/// Where a value lies in its document. The text is only made for an error.
struct Path {
  const Path* parent;
  std::string_view key;
  std::optional<size_t> index = {};

  std::string to_string() const {
    if (parent == nullptr) return std::string(key);
    if (index) return format("{}[{}]", parent->to_string(), *index);
    return format("{}.{}", parent->to_string(), key);
  }
};

/// Checks a value, and rewrites it as Cube would.
using Rule = void (*)(Json& value, const Path& path);

std::string describe(const Json& value) {
  if (value.kind == Kind::kObject) return "an object";
  return value.kind == Kind::kArray ? "an array" : value.to_string();
}

[[noreturn]] void reject(const Json& value, const Path& path, std::string_view expected) {
  fail(ErrorCode::kInvalidArgument, "{}: expected {}, found {}", path.to_string(), expected, describe(value));
}

void string(Json& value, const Path& path) {
  if (value.kind != Kind::kString) reject(value, path, "a string");
}

void boolean(Json& value, const Path& path) {
  if (value.kind != Kind::kBool) reject(value, path, "true or false");
}

/// The digits of a number that is whole and within 64 bits, however it is spelt.
std::optional<std::string> whole_digits(const Json& number) {
  if (parse_int64(number.text) || parse_uint64(number.text)) return number.text == "-0" ? "0" : number.text;
  const double value = *parse_double(number.text);
  if (value != std::trunc(value) || std::abs(value) >= 0x1p63) return std::nullopt;
  return printed(print_signed, static_cast<int64_t>(value));
}

template <uint64_t kGreatest>
void count(Json& value, const Path& path) {
  const auto number = value.kind == Kind::kNumber ? parse_uint64(whole_digits(value).value_or("")) : std::nullopt;
  if (!number || *number > kGreatest) reject(value, path, format("a whole number from 0 to {}", kGreatest));
  value.text = std::to_string(*number);
}

void free_form(Json& value, const Path& path) {
  if (value.kind == Kind::kNumber) {
    value.text = whole_digits(value).value_or(printed(print_double, *parse_double(value.text)));
  }
  for (Json& item : value.items) free_form(item, path);
}

template <const auto& kNames>
void one_of(Json& value, const Path& path) {
  if (value.kind == Kind::kString && std::ranges::count(kNames, value.text) != 0) return;
  std::string names;
  for (const std::string_view name : kNames) names.append(names.empty() ? "one of " : ", ").append(name);
  reject(value, path, names);
}

template <Rule kItem>
void list_of(Json& value, const Path& path) {
  if (value.kind != Kind::kArray) reject(value, path, "an array");
  for (size_t i = 0; i < value.items.size(); ++i) kItem(value.items[i], {&path, {}, i});
}

template <Rule kItem>
void map_of(Json& value, const Path& path) {
  if (value.kind != Kind::kObject) reject(value, path, "an object");
  for (Json& item : value.items) kItem(item, {&path, item.key});
}

enum class Presence : uint8_t { kOptional, kRequired, kWrittenAsNull };

struct Key {
  std::string_view name;
  Rule rule;
  Presence presence = Presence::kOptional;
};

constexpr Presence kRequired = Presence::kRequired;

void apply_keys(std::span<const Key> keys, Json& value, const Path& path) {
  if (value.kind != Kind::kObject) reject(value, path, "an object");
  std::vector<Json> given = std::exchange(value.items, {});
  value.items.reserve(given.size());
  for (const Key& key : keys) {
    const auto found = std::ranges::find(given.rbegin(), given.rend(), key.name, &Json::key);
    if (found != given.rend() && *found) {
      key.rule(*found, {&path, key.name});
      value.items.push_back(std::move(*found));
    } else if (key.presence == Presence::kRequired) {
      fail(ErrorCode::kInvalidArgument, "{}: the key \"{}\" is missing", path.to_string(), key.name);
    } else if (key.presence == Presence::kWrittenAsNull) {
      value.set(key.name, {});
    }
  }
}

template <const auto& kKeys>
void record(Json& value, const Path& path) {
  apply_keys(kKeys, value, path);
}

template <const auto& kKeys>
void string_or_record(Json& value, const Path& path) {
  if (value.kind == Kind::kString) return;
  if (value.kind != Kind::kObject) reject(value, path, "a string or an object");
  apply_keys(kKeys, value, path);
}

// Queries

constexpr std::string_view kQueryTypes[] = {"regularQuery", "compareDateRangeQuery", "blendingQuery"};
constexpr std::string_view kFormats[] = {"default", "compact", "columnar"};
constexpr std::string_view kOperators[] = {"equals",
                                           "notEquals",
                                           "contains",
                                           "notContains",
                                           "in",
                                           "notIn",
                                           "set",
                                           "notSet",
                                           "inDateRange",
                                           "notInDateRange",
                                           "startsWith",
                                           "notStartsWith",
                                           "endsWith",
                                           "notEndsWith",
                                           "gt",
                                           "gte",
                                           "lt",
                                           "lte",
                                           "onTheDate",
                                           "beforeDate",
                                           "beforeOrOnDate",
                                           "afterDate",
                                           "afterOrOnDate",
                                           "measureFilter"};

constexpr Key kGroupingSet[] = {
    {"groupType", string, kRequired},
    {"id", count<UINT32_MAX>, kRequired},
    {"subId", count<UINT32_MAX>, Presence::kWrittenAsNull},
};

constexpr Key kMemberExpression[] = {
    {"expression", free_form},  {"cubeName", string, kRequired}, {"name", string, kRequired},
    {"expressionName", string}, {"definition", string},          {"groupingSet", record<kGroupingSet>},
};

constexpr Key kTimeDimension[] = {
    {"dimension", string, kRequired},
    {"dateRange", list_of<string>},
    {"compareDateRange", list_of<free_form>},
    {"granularity", string},
};

constexpr Key kOrder[] = {{"id", string, kRequired}, {"desc", boolean, kRequired}};

void filter_value(Json& value, const Path& path) {
  if (value.kind != Kind::kNumber) return free_form(value, path);
  value = Json::string(whole_digits(value).value_or(printed(print_cube_double, *parse_double(value.text))));
}

void filter(Json& value, const Path& path) {
  static constexpr Key kAnd[] = {{"and", list_of<filter>}};
  static constexpr Key kOr[] = {{"or", list_of<filter>}};
  static constexpr Key kComparison[] = {{"member", string, kRequired},
                                        {"operator", one_of<kOperators>, kRequired},
                                        {"values", list_of<filter_value>},
                                        {"dimension", string}};
  if (!value["member"] && value["and"]) return apply_keys(kAnd, value, path);
  if (!value["member"] && value["or"]) return apply_keys(kOr, value, path);
  // Cube has a second record, without `dimension`, for filters whose values are all strings.
  const bool all_strings =
      std::ranges::all_of(value["values"].items, [](const Json& item) { return item.kind == Kind::kString; });
  apply_keys(std::span(kComparison).first(all_strings ? 3 : 4), value, path);
}

constexpr Rule kMembers = list_of<string_or_record<kMemberExpression>>;

constexpr Key kQuery[] = {
    {"measures", kMembers},
    {"dimensions", kMembers},
    {"timeDimensions", list_of<record<kTimeDimension>>},
    {"segments", kMembers},
    {"limit", count<UINT32_MAX>},
    {"offset", count<UINT32_MAX>},
    {"total", boolean},
    {"totalQuery", boolean},
    {"timezone", string},
    {"ungrouped", boolean},
    {"responseFormat", one_of<kFormats>},
    {"filters", list_of<filter>},
    {"rowLimit", count<UINT32_MAX>},
    {"order", list_of<record<kOrder>>},
    {"queryType", one_of<kQueryTypes>},
};

// Annotations

constexpr Key kNumberFormat[] = {{"label", string}, {"type", string, kRequired}, {"value", string}, {"alias", string}};

constexpr Key kGranularity[] = {
    {"name", string, kRequired}, {"title", string, kRequired}, {"interval", string},
    {"offset", string},          {"origin", string},
};

constexpr Key kAnnotation[] = {
    {"title", string},
    {"shortTitle", string},
    {"description", string},
    {"type", string},
    {"format", string_or_record<kNumberFormat>},
    {"currency", string},
    {"meta", free_form},
    {"drillMembers", free_form},
    {"drillMembersGrouped", free_form},
    {"granularity", record<kGranularity>},
};

// Whole documents

constexpr Key kRequest[] = {
    {"aliasToMemberNameMap", map_of<string>, kRequired},
    {"annotation", map_of<record<kAnnotation>>, kRequired},
    {"query", record<kQuery>, kRequired},
    {"queryType", one_of<kQueryTypes>},
    {"resType", one_of<kFormats>},
};

constexpr Key kEnvelope[] = {
    {"query", record<kQuery>, kRequired},
    {"lastRefreshTime", string},
    {"refreshKeyValues", free_form},
    {"usedPreAggregations", free_form},
    {"transformedQuery", free_form},
    {"requestId", string},
    {"annotation", map_of<map_of<record<kAnnotation>>>, kRequired},
    {"dataSource", string},
    {"dbType", string},
    {"extDbType", string},
    {"external", boolean},
    {"slowQuery", boolean, kRequired},
    {"total", count<UINT64_MAX>},
};

constexpr Key kMultiEnvelope[] = {
    {"queryType", one_of<kQueryTypes>},
    {"results", list_of<record<kEnvelope>>},
    {"slowQuery", boolean},
};

Json as_record(std::span<const Key> keys, Json json, std::string_view name) {
  apply_keys(keys, json, {nullptr, name});
  return json;
}

}  // namespace

Json as_request(Json json) { return as_record(kRequest, std::move(json), "request"); }
Json as_query(Json json) { return as_record(kQuery, std::move(json), "query"); }
Json as_envelope(Json json) { return as_record(kEnvelope, std::move(json), "envelope"); }
Json as_multi_envelope(Json json) { return as_record(kMultiEnvelope, std::move(json), "envelope"); }

}  // namespace tailrace::text
