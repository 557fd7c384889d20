#include "text/cube/members.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "text/quoting.h"

namespace tailrace::text {
namespace {

template <class Value>
using ByName = std::unordered_map<std::string_view, Value>;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<const Args&...> pattern, const Args&... args) {
  fail(ErrorCode::kInvalidArgument, pattern, args...);
}

template <class Value>
std::optional<Value> look_up(const ByName<Value>& map, std::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

/// Lower is finer. A custom granularity comes last.
size_t coarseness(std::string_view granularity) {
  constexpr std::string_view kOrder[] = {"second", "minute", "hour", "day", "week", "month", "quarter", "year"};
  return std::ranges::find(kOrder, granularity) - kOrder;
}

/// An optional list of strings, as Cube's messages show it.
std::string debug_text(const Json& list) {
  if (!list) return "None";
  std::string text;
  for (const Json& item : list.items) text.append(text.empty() ? "" : ", ").append(item.to_string());
  return format("Some([{}])", text);
}

/// The members of the default format: a name that is set again keeps its place.
class DistinctMembers {
 public:
  void set(std::string_view name, MemberValues values) {
    const auto [place, is_new] = places_.try_emplace(name, members_.names.size());
    if (is_new) {
      members_.names.emplace_back(name);
      members_.values.emplace_back();
    }
    members_.values[place->second] = std::move(values);
  }

  void copy(std::string_view from, std::string_view to) {
    if (const auto place = look_up(places_, from)) set(to, members_.values[*place]);
  }

  Members finish() { return std::move(members_); }

 private:
  ByName<size_t> places_;
  Members members_;
};

/// Cube's list of members is the fields; then bases, such as "Trips.at" for "Trips.at.day"; then for some types of
/// query a tail. Each format reads that list in its own way.
class Planner {
 public:
  Planner(const Field& schema, const Json& request)
      : fields_(schema.type->fields),
        query_(request["query"]),
        is_comparison_(request["queryType"].text == "compareDateRangeQuery"),
        is_blending_(request["queryType"].text == "blendingQuery") {
    annotated_.reserve(request["annotation"].items.size());
    for (const Json& entry : request["annotation"].items) annotated_[entry.key] = entry["type"].text == "time";
    if (fields_.empty()) {
      check_queried_members();
      return;
    }
    add_fields(request["aliasToMemberNameMap"]);
    add_bases();
    add_tail();
  }

  Members keyed() const {
    DistinctMembers members;
    std::unordered_set<std::string_view> aliases;
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (!aliases.insert(fields_[i].name).second) continue;
      members.set(names_[i], {column_of_alias_.at(fields_[i].name), annotated_.at(names_[i])});
    }
    for (const Base& base : bases_) members.copy(names_[base.column], base.name);
    if (is_comparison_) members.set(tail_name_, date_range());
    if (is_blending_) members.copy(blended_member(), tail_name_);
    return members.finish();
  }

  Members compact() const {
    Members members{.names = {names_.begin(), names_.end()}};
    for (const std::string_view name : names_) {
      if (auto values = ordinary(name)) members.values.push_back(*std::move(values));
    }
    if (auto values = tail()) members.values.push_back(*std::move(values));
    return members;
  }

  Members columnar() const {
    Members members{.names = {names_.begin(), names_.end()}};
    for (const std::string_view name : names_) {
      std::optional<MemberValues> values = ordinary(name);
      if (!values && name == tail_name_) values = tail();
      members.values.push_back(values.value_or(MemberValues()));
    }
    return members;
  }

 private:
  struct Base {
    std::string_view name;
    size_t column;
    size_t coarseness;
  };

  void check_annotated(std::string_view member) const {
    if (annotated_.contains(member)) return;
    refuse(
        "You requested hidden member: '{}'. Please make it visible using `public: true`. Please note primaryKey fields "
        "are `public: false` by default: https://docs.cube.dev/reference/data-modeling/joins#setting-a-primary-key.",
        member);
  }

  void check_queried_members() const {
    for (const char* key : {"measures", "dimensions"}) {
      for (const Json& member : query_[key].items) check_annotated(member["name"] ? member["name"].text : member.text);
    }
    for (const Json& time : query_["timeDimensions"].items) {
      if (time["granularity"]) check_annotated(time["dimension"].text);
    }
  }

  void add_fields(const Json& alias_map) {
    ByName<std::string_view> member_of_alias(alias_map.items.size());
    for (const Json& entry : alias_map.items) member_of_alias[entry.key] = entry.text;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const auto member = look_up(member_of_alias, fields_[i].name);
      if (!member) refuse("Member name not found for alias: '{}'", fields_[i].name);
      check_annotated(*member);
      names_.push_back(*member);
      column_of_alias_[fields_[i].name] = i;
      column_of_member_[*member] = i;
    }
  }

  void add_bases() {
    std::unordered_set<std::string_view> dimensions;
    for (const Json& dimension : query_["dimensions"].items) dimensions.insert(dimension.text);
    ByName<size_t> places;
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (std::ranges::count(names_[i], '.') != 2) continue;
      const size_t dot = names_[i].rfind('.');
      const Base base{names_[i].substr(0, dot), i, coarseness(names_[i].substr(dot + 1))};
      if (dimensions.contains(base.name)) continue;
      const auto [place, is_new] = places.try_emplace(base.name, bases_.size());
      if (is_new) bases_.push_back(base);
      if (base.coarseness <= bases_[place->second].coarseness) bases_[place->second] = base;
    }
    for (const Base& base : bases_) {
      names_.push_back(base.name);
      column_of_member_[base.name] = base.column;
    }
  }

  void add_tail() {
    if (is_comparison_) {
      tail_name_ = "compareDateRange";
      column_of_member_.erase(tail_name_);
      if (const auto column = look_up(column_of_alias_, "compareDateRangeQuery")) {
        column_of_member_[tail_name_] = *column;
      }
    } else if (is_blending_) {
      if (!first_time()["granularity"]) refuse("Failed to generate blending query key");
      const std::string& dimension = first_time()["dimension"].text;
      const auto column = look_up(column_of_member_, dimension);
      if (!column) refuse("The time dimension of the blending query, '{}', is not in the result", dimension);
      tail_name_ = "time." + first_time()["granularity"].text;
      column_of_member_[tail_name_] = *column;
    }
    if (!tail_name_.empty()) names_.push_back(tail_name_);
  }

  std::optional<MemberValues> ordinary(std::string_view name) const {
    const auto is_time = look_up(annotated_, name);
    const auto column = look_up(column_of_member_, name);
    if (!is_time || !column) return std::nullopt;
    return MemberValues{column, *is_time};
  }

  std::optional<MemberValues> tail() const {
    if (is_comparison_) return date_range();
    const auto column = is_blending_ ? look_up(column_of_member_, blended_member()) : std::nullopt;
    if (!column) return std::nullopt;
    // Cube looks for this one's annotation under its alias, and so seldom finds it.
    return MemberValues{column, look_up(annotated_, fields_[*column].name).value_or(false)};
  }

  const Json& first_time() const {
    static const Json kNone;
    const std::vector<Json>& times = query_["timeDimensions"].items;
    return times.empty() ? kNone : times[0];
  }

  MemberValues date_range() const {
    if (!query_["timeDimensions"]) refuse("QueryTimeDimension should be specified for the compare date range query.");
    if (!first_time()) refuse("No time dimension provided.");
    const Json& range = first_time()["dateRange"];
    if (!range) refuse("Inconsistent QueryTimeDimension configuration: dateRange required.");
    if (range.items.size() == 1) {
      refuse("Inconsistent dateRange configuration for the compare date range query: {}", range.items[0].text);
    }
    std::string joined;
    for (const Json& date : range.items) joined.append(&date == range.items.data() ? "" : " - ").append(date.text);
    return {.constant = json_string(joined)};
  }

  std::string blended_member() const {
    const Json& time = first_time();
    if (!time) refuse("QueryTimeDimension should be specified for the blending query.");
    if (time["granularity"]) return time["dimension"].text + "." + time["granularity"].text;
    refuse(
        "Inconsistent QueryTimeDimension configuration for the blending query, granularity required: "
        "QueryTimeDimension {{ dimension: {}, date_range: {}, compare_date_range: {}, granularity: None }}",
        time["dimension"].to_string(), debug_text(time["dateRange"]), debug_text(time["compareDateRange"]));
  }

  const std::vector<Field>& fields_;
  const Json& query_;
  bool is_comparison_;
  bool is_blending_;
  ByName<bool> annotated_;  // Whether the type is "time".
  ByName<size_t> column_of_alias_;
  ByName<size_t> column_of_member_;
  std::vector<std::string_view> names_;
  std::vector<Base> bases_;
  std::string tail_name_;
};

/// As with a request, columns of one name all read the last of them.
Members each_column(const Field& schema, CubeFormat format) {
  const std::vector<Field>& fields = schema.type->fields;
  ByName<size_t> last_column(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) last_column[fields[i].name] = i;
  Members members;
  for (const Field& field : fields) {
    const auto column = look_up(last_column, field.name);
    if (!column) continue;
    members.names.push_back(field.name);
    members.values.push_back({column});
    if (format == CubeFormat::kDefault) last_column.erase(field.name);  // Its keys never repeat.
  }
  return members;
}

}  // namespace

Members plan_members(const Field& schema, const Json& request, CubeFormat format) {
  if (!request) return each_column(schema, format);
  const Planner planner(schema, request);
  if (format == CubeFormat::kDefault) return planner.keyed();
  return format == CubeFormat::kCompact ? planner.compact() : planner.columnar();
}

}  // namespace tailrace::text
