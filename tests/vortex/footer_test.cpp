#include <doctest/doctest.h>

#include <string>

#include "array/plain.h"
#include "base/sinks.h"
#include "vortex/file.h"
#include "vortex/write/bounds.h"
#include "vortex/writer.h"

namespace tailrace::vortex {
namespace {

/// A file of one column of strings.
std::string file_of_strings(const std::vector<Scalar>& values) {
  const Field field{"s", binary_type(true)};
  MemorySink sink;
  Scheduler scheduler({});
  const ResourceScope scope(scheduler.resources());
  const std::unique_ptr<Output> output = make_output(make_schema({field}), {}, sink, scheduler);
  output->write({.columns = {column_array(column_of_scalars(values, field), field)}, .rows = values.size()});
  output->finish();
  return std::string(text_of(sink.finish().span()));
}

Statistics statistics_in(const std::string& file) {
  return File::open({Buffer(bytes_of(file), nullptr), "strings"}, {.verify_checksums = false})->statistics({0});
}

TEST_CASE("the bounds of strings are exact unless they were cut") {
  const std::string longest(100, 'z');
  const Statistics found = statistics_in(file_of_strings({longest, std::string("apple"), Unknown()}));
  CHECK(std::get<std::string>(found.min) == "apple");
  CHECK(found.min_is_exact);
  CHECK(std::get<std::string>(found.max) > longest);
  CHECK(!found.max_is_exact);
}

TEST_CASE("only our own files are trusted for the greatest string, or for an exact one") {
  std::string file = file_of_strings({std::string("pear"), std::string("apple")});
  const Statistics ours = statistics_in(file);
  CHECK(std::get<std::string>(ours.max) == "pear");
  CHECK(ours.max_is_exact);

  file.replace(file.rfind("tailrace."), 8, "somebody");
  const Statistics foreign = statistics_in(file);
  CHECK(std::get<std::string>(foreign.min) == "apple");
  CHECK(!foreign.min_is_exact);
  CHECK(!is_known(foreign.max));
}

}  // namespace
}  // namespace tailrace::vortex
