#include "text/cube/envelope.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "text/cube/records.h"

namespace tailrace::text {
namespace {

std::string text_before_data(const Json& envelope) {
  std::string text = envelope.to_string();
  text.back() = ',';
  return text.append("\"data\":");
}

Json boolean(bool value) { return {Json::Kind::kBool, value ? "true" : "false"}; }

Json least_envelope(const Json& request) {
  Json envelope = Json::object();
  envelope.set("query", request ? request["query"] : Json::object());
  envelope.set("annotation", Json::object());
  envelope.set("slowQuery", boolean(false));
  return envelope;
}

/// With all three of its keys.
Json complete_envelope(const std::optional<std::string>& text, std::span<const Json> requests) {
  Json given = text ? Json::parse(*text, "envelope") : Json::object();
  if (given.kind == Json::Kind::kArray) {
    Json results = std::exchange(given, Json::object());
    given.set("results", std::move(results));
  } else if (given["query"]) {
    fail(ErrorCode::kInvalidArgument, "envelope: a list of results needs each one's fields in the array \"results\"");
  }
  Json envelope = as_multi_envelope(std::move(given));

  if (!envelope["results"]) {
    Json results = Json::array();
    for (const Json& request : requests) results.items.push_back(least_envelope(request));
    envelope.set("results", std::move(results));
  }
  if (!envelope["queryType"]) {
    const Json& requested = requests[0]["queryType"];
    envelope.set("queryType", requested ? requested : Json::string("regularQuery"));
  }
  if (!envelope["slowQuery"]) {
    const auto is_slow = [](const Json& result) { return result["slowQuery"].text == "true"; };
    envelope.set("slowQuery", boolean(std::ranges::any_of(envelope["results"].items, is_slow)));
  }
  return envelope;
}

/// The distinct members under `key` in all the queries, or null if there are none.
Json all_members(std::span<const Json> results, std::string_view key) {
  Json members = Json::array();
  std::unordered_set<std::string> seen;
  for (const Json& result : results) {
    for (const Json& member : result["query"][key].items) {
      if (seen.insert(member.to_string()).second) members.items.push_back(member);
    }
  }
  return members.items.empty() ? Json() : members;
}

void blend(std::span<const Json> results, Json& pivot) {
  pivot.set("measures", all_members(results, "measures"));
  pivot.set("dimensions", all_members(results, "dimensions"));
  for (const Json& result : results) {
    const std::vector<Json>& times = result["query"]["timeDimensions"].items;
    if (times.empty() || !times[0]["granularity"]) continue;
    Json time = Json::object();
    time.set("dimension", Json::string("time"));
    time.set("granularity", times[0]["granularity"]);
    return pivot.set("timeDimensions", Json::array({time}));
  }
}

Json pivot_query(std::span<const Json> results, const Json& query_type) {
  Json pivot = results[0]["query"];
  pivot.set("queryType", query_type);
  if (query_type.text == "blendingQuery") blend(results, pivot);
  if (query_type.text == "compareDateRangeQuery") {
    std::vector<Json> dimensions = pivot["dimensions"].items;
    dimensions.insert(dimensions.begin(), Json::string("compareDateRange"));
    pivot.set("dimensions", Json::array(std::move(dimensions)));
  }
  return as_query(std::move(pivot));
}

}  // namespace

std::vector<std::string> single_envelope(const std::optional<std::string>& envelope) {
  if (!envelope) return {"", ""};
  return {text_before_data(as_envelope(Json::parse(*envelope, "envelope"))), "}"};
}

std::vector<std::string> multi_envelope(const std::optional<std::string>& envelope, std::span<const Json> requests) {
  if (requests.empty()) fail(ErrorCode::kInvalidArgument, "Queries list cannot be empty");
  const Json whole = complete_envelope(envelope, requests);
  const std::vector<Json>& results = whole["results"].items;
  if (results.size() != requests.size()) {
    fail(ErrorCode::kInvalidArgument, "envelope: it describes {} results, but there are {}", results.size(),
         requests.size());
  }

  std::vector<std::string> around;
  around.reserve(results.size() + 1);
  const std::string opening = format("{{\"queryType\":{},\"results\":[", whole["queryType"].to_string());
  for (const Json& result : results) around.push_back((around.empty() ? opening : "},") + text_before_data(result));
  around.push_back(format("}}],\"pivotQuery\":{},\"slowQuery\":{}}}",
                          pivot_query(results, whole["queryType"]).to_string(), whole["slowQuery"].text));
  return around;
}

}  // namespace tailrace::text
