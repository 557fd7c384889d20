#include "encodings/node.h"

#include "base/limits.h"

namespace tailrace {
namespace {

void check_cascade(const StoredNode& node, unsigned depth) {
  if (depth > limits::kCascadeDepth) {
    fail(ErrorCode::kLimit, "the encodings of flat values nest over {} deep", limits::kCascadeDepth);
  }
  for (const StoredNode& child : node.children) check_cascade(child, depth + 1);
}

}  // namespace

ArrayPtr parse_array(const StoredNode& node, TypePtr type, uint64_t size) {
  if (type->fields.empty()) check_cascade(node, 1);
  return Node(node, std::move(type), size).parse();
}

Node::Node(const StoredNode& stored, TypePtr type, uint64_t size, unsigned depth)
    : stored_(stored), type_(std::move(type)), size_(size), depth_(depth) {
  if (depth > limits::kTreeDepth) fail(ErrorCode::kLimit, "encodings nest over {} deep", limits::kTreeDepth);
  if (size > limits::kRows) fail(ErrorCode::kLimit, "an array has {} rows, which is over 2^48", size);
}

ArrayPtr Node::parse() const {
  const auto encodings = registered_encodings();
  const auto found = std::ranges::find_if(encodings, [&](const Encoding* known) { return stored_.id == known->id; });
  if (found == encodings.end()) fail(ErrorCode::kUnsupported, "the encoding {} is unknown", stored_.id);
  ArrayPtr array = at_place([&] { return stored_.id; }, [&] { return (*found)->parse(*this); });
  if (!std::strchr(array->encoding(), '.')) array->name_after((*found)->id);
  return array;
}

void Node::expect(size_t buffers, size_t children) const {
  if (buffer_count() != buffers) reject("expected {} buffers, found {}", buffers, buffer_count());
  if (child_count() != children) reject("expected {} children, found {}", children, child_count());
}

ArrayPtr Node::expect_with_validity(size_t buffers, size_t children) const {
  expect(buffers, child_count() == children + 1 ? children + 1 : children);
  return validity_child(children);
}

ArrayPtr Node::validity_child(size_t index) const {
  if (index >= child_count()) return nullptr;
  ArrayPtr validity = child(index, bool_type(), size_);
  if (type_->nullable) return validity;
  if (size_ > UINT32_MAX) reject("found a validity, but the type is not nullable");
  Selection(validity->all_rows()).for_each_block(1'048'576, [&](const Selection& rows, uint64_t) {
    if (read_bits(*validity, rows).view().count_set() != rows.size()) {
      reject("found a null, but the type is not nullable");
    }
  });
  return nullptr;
}

void Node::expect_type(bool suits, const char* wanted) const {
  if (!suits) reject("expected {}, found {}", wanted, type_->to_string());
}

const StoredBytes& Node::buffer(size_t index) const {
  if (index >= buffer_count()) reject("expected at least {} buffers, found {}", index + 1, buffer_count());
  return stored_.buffers[index];
}

Node Node::child_node(size_t index, TypePtr type, uint64_t size) const {
  if (index >= child_count()) reject("expected at least {} children, found {}", index + 1, child_count());
  if (type->fields.empty() && !type_->fields.empty()) check_cascade(stored_.children[index], 1);
  Node child(stored_.children[index], std::move(type), size, depth_ + 1);
  child.wraps_ = wraps_;
  return child;
}

ArrayPtr Node::child(size_t index, TypePtr type, uint64_t size) const {
  return child_node(index, std::move(type), size).parse();
}

Node Node::wrapping() const {
  Node copy = *this;
  copy.wraps_ = true;
  return copy;
}

TypePtr Node::integer_type(uint64_t field, bool nullable) const { return integer_type(metadata(), field, nullable); }

TypePtr Node::integer_type(const ProtoReader& message, uint64_t field, bool nullable) const {
  const uint64_t number = message.integer(field);
  if (number > static_cast<uint64_t>(NumberType::kI64)) {
    reject("metadata field {} is {}, which is no integer type", field, number);
  }
  return number_type(static_cast<NumberType>(number), nullable);
}

uint64_t Node::count(uint64_t field) const {
  const uint64_t value = metadata().integer(field);
  if (value > limits::kRows) reject("metadata field {} counts {}, which is over 2^48", field, value);
  return value;
}

uint64_t Node::block_offset(uint64_t field) const {
  const uint64_t offset = metadata().integer(field);
  if (offset >= kBlockRows) reject("expected an offset below {}, found {}", kBlockRows, offset);
  return offset;
}

NodeWriter& NodeWriter::buffer(Buffer bytes, unsigned alignment) {
  node_.buffers.emplace_back(std::move(bytes));
  node_.alignments.push_back(alignment);
  return *this;
}

NodeWriter& NodeWriter::child(StoredNode child) {
  node_.children.push_back(std::move(child));
  return *this;
}

NodeWriter& NodeWriter::child(std::optional<StoredNode> child) {
  return child ? this->child(std::move(*child)) : *this;
}

}  // namespace tailrace
