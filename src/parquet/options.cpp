#include "parquet/options.h"

#include "base/ascii.h"
#include "base/error.h"

namespace tailrace::parquet {
namespace {

template <class Value>
Value choose(const char* option, std::string_view name, std::initializer_list<std::pair<const char*, Value>> choices) {
  std::string listed;
  for (const auto& [choice, value] : choices) {
    if (ascii::equal_ignoring_case(choice, name)) return value;
    listed += format("{}{}", listed.empty() ? "" : ", ", choice);
  }
  fail(ErrorCode::kInvalidArgument, "{} cannot be \"{}\"; the choices are {}", option, name, listed);
}

}  // namespace

Codec parse_codec(std::string_view name) {
  return choose<Codec>("compression", name,
                       {{"zstd", Codec::kZstd}, {"snappy", Codec::kSnappy}, {"none", Codec::kNone}});
}

Encoding parse_encoding(std::string_view name) {
  return choose<Encoding>("column_encoding", name,
                          {{"plain", Encoding::kPlain},
                           {"rle", Encoding::kRle},
                           {"delta_binary_packed", Encoding::kDeltaBinaryPacked},
                           {"delta_length_byte_array", Encoding::kDeltaLengthByteArray},
                           {"delta_byte_array", Encoding::kDeltaByteArray},
                           {"byte_stream_split", Encoding::kByteStreamSplit}});
}

TimeUnit parse_timestamp_unit(std::string_view name) {
  return choose<TimeUnit>("timestamp_unit", name,
                          {{"ms", TimeUnit::kMilli}, {"us", TimeUnit::kMicro}, {"ns", TimeUnit::kNano}});
}

}  // namespace tailrace::parquet
