#include "dataset/schema_text.h"

#include "arrow/ipc_schema.h"
#include "base/error.h"
#include "codecs/base64.h"

namespace tailrace {

std::string encode_schema(const Field& schema) { return encode_base64(bytes_of(serialize_ipc_schema(schema))); }

Field decode_schema(std::string_view text) {
  const std::optional<std::string> message = decode_base64(text);
  if (!message) fail_corrupt("expected an Arrow schema in base64, found \"{:.40}\"", text);
  return parse_ipc_schema(bytes_of(*message));
}

}  // namespace tailrace
