// Pulling an output's bytes.
#include "api/output_stream.h"

#include <doctest/doctest.h>

#include "api/trips.h"
#include "support/errors.h"

namespace tailrace::testing {
namespace {

TEST_CASE("the chunks of a stream outlive it, and are the bytes of a write") {
  const Scan scan = open_string(trips_vortex()).scan({.exclude = {"noise"}, .rename = {{"city", "town"}}});
  const std::pair<const char*, Options> outputs[] = {{"csv", {{"compression", "gzip"}, {"compression_level", "1"}}},
                                                     {"arrows", {{"compression", "lz4"}}},
                                                     {"cube-columnar", {}}};
  for (const auto& [format, options] : outputs) {
    std::vector<SharedBytes> chunks;
    {
      OutputStream stream(scan, format, options, {.threads = 3});
      while (std::optional<SharedBytes> chunk = stream.next()) chunks.push_back(*chunk);
      CHECK_FALSE(stream.next());
    }
    StringSink joined;
    for (const SharedBytes& chunk : chunks) joined.write(chunk.span);
    CHECK((joined.bytes == written(scan, format, options)));
  }
}

TEST_CASE("a stream reads nothing before it is pulled, and a stop ends it for good") {
  const auto source = std::make_shared<StringSource>(trips_vortex());
  const Scan scan = File::open(source).scan();
  source->requests = 0;
  std::stop_source stop;
  OutputStream stream(scan, "ndjson", {}, {.threads = 3, .stop = stop.get_token()});
  CHECK(source->requests == 0);
  CHECK(stream.next());

  stop.request_stop();
  CHECK(error_of([&] { stream.next(); }) == ErrorCode::kCancelled);
  CHECK(error_of([&] { stream.next(); }) == ErrorCode::kCancelled);
}

}  // namespace
}  // namespace tailrace::testing
