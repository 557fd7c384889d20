#include "text/json.h"

#include <doctest/doctest.h>

#include "base/error.h"

namespace tailrace::testing {
namespace {

TEST_CASE("a JSON document keeps its order and its numbers, and its escapes are read") {
  const char* document =
      " {\"b\" : [ -0.50E+3 ,true,null, {} ,[]],\r\n\t\"\\u0061\":\"\\u00e9\\ud834\\udd1e\\/\\n水\"} ";
  CHECK(text::Json::parse(document, "it").to_string() == R"({"b":[-0.50E+3,true,null,{},[]],"a":"é𝄞/\n水"})");
}

TEST_CASE("what is not JSON is refused") {
  for (const char* document : {"",
                               "[1,]",
                               "[1 2]",
                               "[01]",
                               "[1.]",
                               "[.5]",
                               "[1e]",
                               "[+1]",
                               "[-]",
                               "[NaN]",
                               "[tru]",
                               "{} {}",
                               "{a:1}",
                               "{\"a\"}",
                               "{\"a\":1,}",
                               "[",
                               "[\"a",
                               "[\"\n\"]",
                               "[\"\\",
                               "[\"\\x\"]",
                               "[\"\\u12\"]",
                               "[\"\\ud834\"]",
                               "[\"\\udd1e\"]",
                               "[\"\\ud834\\u0041\"]",
                               "[\"\xff\"]"}) {
    INFO(std::string(document));
    CHECK_THROWS_WITH_AS(text::Json::parse(document, "it"), doctest::Contains("it: not valid JSON"), Error);
  }
  CHECK_THROWS_WITH_AS(text::Json::parse(std::string(100'000, '['), "it"), doctest::Contains("nested over"), Error);
}

}  // namespace
}  // namespace tailrace::testing
