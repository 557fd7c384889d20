// A node of a serialized Vortex array, as an encoding sees it while parsing, and as a writer makes it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "array/array.h"
#include "array/stored_bytes.h"
#include "codecs/protobuf.h"

namespace tailrace {

/// The stored form of an array. It has no type and no length: those are handed down from its parent.
struct StoredNode {
  std::string_view id;  ///< Such as "vortex.fsst". Refers to a literal, or to a file's footer.
  std::string metadata = {};
  std::vector<StoredBytes> buffers = {};
  std::vector<StoredNode> children = {};

  /// For writing: what each buffer must be aligned to, in bytes. Not used in reading.
  std::vector<uint8_t> alignments = {};
};

/// Turns a stored node into an array, by the registry of encodings. An unknown id is kUnsupported.
/// The array shares the node's buffers, and needs nothing else of it.
ArrayPtr parse_array(const StoredNode& node, TypePtr type, uint64_t size);

/// A stored node with its type and length, and the checks that every encoding's parser needs.
class Node {
 public:
  Node(const StoredNode& stored, TypePtr type, uint64_t size, unsigned depth = 0);

  /// Parses this node, by the registry. Errors name the encodings from this one down to the one at fault.
  ArrayPtr parse() const;

  const StoredNode& stored() const { return stored_; }
  const TypePtr& type() const { return type_; }
  uint64_t size() const { return size_; }
  unsigned depth() const { return depth_; }

  ProtoReader metadata() const { return ProtoReader(bytes_of(stored_.metadata)); }
  size_t buffer_count() const { return stored_.buffers.size(); }
  size_t child_count() const { return stored_.children.size(); }

  /// Checks the counts of buffers and children.
  void expect(size_t buffers, size_t children) const;

  /// Like expect(), where one more child, the last, may hold the validity. Returns that child, or null.
  ArrayPtr expect_with_validity(size_t buffers, size_t children) const;

  /// The validity in the child at `index`, or null if there is no such child.
  ArrayPtr validity_child(size_t index) const;

  /// Rejects the node's type unless `suits`. `wanted` describes those that do, as in "an integer type".
  void expect_type(bool suits, const char* wanted) const;

  const StoredBytes& buffer(size_t index) const;
  ArrayPtr child(size_t index, TypePtr type, uint64_t size) const;

  /// Like child(), unparsed.
  Node child_node(size_t index, TypePtr type, uint64_t size) const;

  /// Whether integer scalars wrap to the type, as they do beneath a frame of reference. Children inherit it.
  bool wraps() const { return wraps_; }
  Node wrapping() const;

  /// A metadata field that names an integer type, as a type.
  TypePtr integer_type(uint64_t field, bool nullable = false) const;
  TypePtr integer_type(const ProtoReader& message, uint64_t field, bool nullable = false) const;

  /// A metadata field that counts rows or elements, checked against limits::kRows.
  uint64_t count(uint64_t field) const;

  /// A metadata field that gives a position within a block of 1,024 values.
  uint64_t block_offset(uint64_t field) const;

  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<const Args&...> pattern, const Args&... args) const {
    throw_error(ErrorCode::kCorrupt, pattern.str, fmt::make_format_args(args...));
  }

 private:
  const StoredNode& stored_;
  TypePtr type_;
  uint64_t size_;
  unsigned depth_;
  bool wraps_ = false;
};

/// Makes a stored node, part by part.
class NodeWriter {
 public:
  explicit NodeWriter(const char* id, std::string metadata = {}) : node_{id, std::move(metadata)} {}

  NodeWriter& buffer(Buffer bytes, unsigned alignment = 1);
  NodeWriter& child(StoredNode child);
  NodeWriter& child(std::optional<StoredNode> child);
  StoredNode finish() { return std::move(node_); }

 private:
  StoredNode node_;
};

/// A row of the registry. Each is defined in the one file that knows its stored form.
struct Encoding {
  const char* id;
  ArrayPtr (*parse)(const Node& node);
};

/// The parser of an encoding whose array is constructed from its node.
template <class Parsed>
ArrayPtr parse_as(const Node& node) {
  return std::make_shared<Parsed>(node);
}

/// Every encoding that can be read.
std::span<const Encoding* const> registered_encodings();

}  // namespace tailrace
