#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/lazy.h"
#include "types/type.h"
#include "vortex/footer.h"

namespace tailrace::vortex {

namespace fb {
struct Layout;
}

enum class LayoutKind {
  kFlat,     ///< One segment.
  kChunked,  ///< Children: consecutive rows.
  kStruct,   ///< Children: [validity], the fields.
  kDict,     ///< Children: values, codes.
  kZoned,    ///< Children: the data, and a table of statistics for each zone of it. Also the older `vortex.stats`.
  kList,     ///< Children: elements, offsets, [validity].
  kIndexed,  ///< Children: the data, and indexes, which are ignored.
};

/// A node of the tree that divides a file's rows and columns among its segments. Immutable and thread-safe.
/// Children are checked when they are first asked for, so a column that is damaged or unknown fails alone.
class Layout {
 public:
  /// `footer` must outlive the tree.
  static std::unique_ptr<const Layout> root(const Footer& footer, TypePtr type);
  Layout(const Footer& footer, const fb::Layout& stored, TypePtr type);

  LayoutKind kind() const { return kind_; }
  std::string_view id() const { return id_; }
  const TypePtr& type() const { return type_; }
  uint64_t rows() const { return rows_; }
  ByteSpan metadata() const;

  /// Whether the column was written as an Arrow dictionary, whose unused entries are part of the data.
  bool declares_dictionary() const { return declares_dictionary_; }

  /// Without those that cannot be read: indexes, and a table of zones that is not understood.
  size_t child_count() const;
  const Layout& child(size_t index) const;

  /// Of a flat layout.
  uint32_t segment() const { return segment_; }
  Extent extent() const { return extent_; }

  /// Of a chunked layout: the row after each chunk.
  std::span<const uint64_t> chunk_ends() const { return chunk_ends_; }

  /// Of a struct or a list layout; null if every row is valid.
  const Layout* validity() const;

  /// Of a struct layout.
  const Layout& field(size_t index) const { return child(children_.size() - type_->fields.size() + index); }

 private:
  void check_shape();
  void expect_children(size_t count) const;
  uint64_t stored_rows_of(size_t child) const;
  TypePtr integer_type(uint64_t field, bool nullable) const;
  std::unique_ptr<const Layout> make_child(size_t index) const;

  const Footer& footer_;
  const fb::Layout& stored_;
  TypePtr type_;
  std::string_view id_;
  LayoutKind kind_ = LayoutKind::kFlat;
  bool declares_dictionary_ = false;
  uint64_t rows_;
  uint32_t segment_ = 0;
  Extent extent_;
  std::vector<uint64_t> chunk_ends_;
  std::vector<Lazy<std::unique_ptr<const Layout>>> children_;
};

}  // namespace tailrace::vortex
