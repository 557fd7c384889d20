#include "arrays.h"

#include "api/access.h"
#include "arrow/ipc_schema.h"
#include "base/limits.h"
#include "exercise.h"
#include "support/samples.h"

namespace tailrace::fuzz {
namespace {

std::string serialize_node(const StoredNode& node) {
  ProtoWriter message;
  for (const StoredBytes& buffer : node.buffers) message.bytes(3, text_of(buffer.all().span()));
  for (const StoredNode& child : node.children) message.bytes(4, serialize_node(child));
  return message.bytes(1, node.id).bytes(2, node.metadata).finish();
}

StoredNode parse_node(const ProtoReader& message, unsigned depth) {
  if (depth > limits::kTreeDepth) fail_corrupt("the nodes nest too deep");
  StoredNode node{text_of(message.bytes(1)), std::string(text_of(message.bytes(2)))};
  for (const ProtoReader& buffer : message.messages(3)) {
    // Each in memory of its own, so that a sanitizer sees a read past its end.
    const auto copy = std::make_shared<std::vector<std::byte>>(buffer.span().begin(), buffer.span().end());
    node.buffers.emplace_back(Buffer(*copy, copy));
  }
  for (const ProtoReader& child : message.messages(4)) node.children.push_back(parse_node(child, depth + 1));
  return node;
}

}  // namespace

std::vector<std::string> array_seeds() {
  std::vector<std::string> seeds;
  for (const testing::Sample& sample : testing::encoding_samples()) {
    const std::string schema = serialize_ipc_schema(make_schema({{"x", sample.type}}));
    seeds.push_back(
        ProtoWriter().bytes(3, serialize_node(sample.node)).bytes(1, schema).integer(2, testing::kSampleRows).finish());
  }
  return seeds;
}

void parse_stored_array(ByteSpan input) {
  const ProtoReader message(input);
  const Field schema = parse_ipc_schema(message.bytes(1));
  if (schema.type->fields.size() != 1) fail_corrupt("expected one column");
  const ArrayPtr array =
      parse_array(parse_node(ProtoReader(message.bytes(3)), 0), schema.type->fields[0].type, message.integer(2));
  exercise(Access::make(File::State{.input = memory_input(schema, {{{array}, array->size()}})}), choice_for(input));
}

}  // namespace tailrace::fuzz
