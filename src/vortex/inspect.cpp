#include "vortex/inspect.h"

#include <algorithm>

#include "base/damage.h"
#include "vortex/child_role.h"
#include "vortex/segment.h"

namespace tailrace::vortex {
namespace {

uint64_t buffer_bytes(const StoredNode& node) {
  uint64_t bytes = 0;
  for (const StoredBytes& buffer : node.buffers) bytes += buffer.size();
  for (const StoredNode& child : node.children) bytes += buffer_bytes(child);
  return bytes;
}

std::string encoding_tree(const StoredNode& node) {
  std::string text(node.id);
  for (const StoredNode& child : node.children) {
    text.append(&child == &node.children.front() ? "(" : ", ").append(encoding_tree(child));
  }
  return node.children.empty() ? text : text + ")";
}

/// What one column is stored as.
class Tally {
 public:
  void add_bytes(uint64_t bytes) { bytes_ += bytes; }

  void add_encoding(std::string_view id, uint64_t bytes) {
    auto found = std::ranges::find(encodings_, id, &Use::id);
    if (found == encodings_.end()) found = encodings_.insert(found, {id, 0});
    found->bytes += bytes;
  }

  /// An encoding is credited with its children's bytes, so that the outer ones come first.
  void add_encodings(const StoredNode& node) {
    add_encoding(node.id, buffer_bytes(node));
    for (const StoredNode& child : node.children) add_encodings(child);
  }

  ColumnStorage finish() {
    std::ranges::stable_sort(encodings_, std::greater(), &Use::bytes);
    ColumnStorage storage{bytes_};
    for (const Use& use : encodings_) storage.encodings.emplace_back(use.id);
    return storage;
  }

 private:
  struct Use {
    std::string_view id;
    uint64_t bytes;
  };

  uint64_t bytes_ = 0;
  std::vector<Use> encodings_;
};

class Inspector {
 public:
  explicit Inspector(const File& file) : file_(file), tallies_(file.schema().type->fields.size()) {}

  Storage run() {
    const Layout& root = file_.root_layout();
    Storage storage;
    const Owner owner{.column = root.type()->kind == Kind::kStruct ? nullptr : &tallies_.front()};
    storage.layout = summarize([&]() -> const Layout& { return root; }, owner);
    for (Tally& tally : tallies_) storage.columns.push_back(tally.finish());
    return storage;
  }

 private:
  /// Whose bytes a layout holds.
  struct Owner {
    Tally* column = nullptr;  ///< Null above the columns.
    bool is_zone_map = false;
  };

  template <class GetLayout>
  LayoutSummary summarize(const GetLayout& get_layout, Owner owner) {
    LayoutSummary summary;
    try {
      const Layout& layout = get_layout();
      summary.layout = layout.id();
      summary.rows = layout.rows();
      layout.kind() == LayoutKind::kFlat ? add_segment(layout, owner, summary) : add_children(layout, owner, summary);
    } catch (const Error& error) {
      if (!is_damage(error)) throw;
      summary.problem = error.what();
    }
    return summary;
  }

  void add_children(const Layout& layout, Owner owner, LayoutSummary& summary) {
    const bool is_dictionary = layout.kind() == LayoutKind::kDict && owner.column != nullptr && !owner.is_zone_map;
    if (is_dictionary) owner.column->add_encoding(layout.id(), 0);  // Takes its place before what it is made of.
    for (size_t i = 0, count = layout.child_count(); i < count; ++i) {
      ChildRole role = role_of_child(layout, i);
      Owner its_owner{owner.column, owner.is_zone_map || role.is_zone_map};
      if (owner.column == nullptr && !its_owner.is_zone_map && role.field) its_owner.column = &tallies_[*role.field];
      summary.children.push_back(summarize([&]() -> const Layout& { return layout.child(i); }, its_owner));
      summary.children.back().name = std::move(role.name);
      summary.bytes += summary.children.back().bytes;
    }
    if (is_dictionary) owner.column->add_encoding(layout.id(), summary.bytes);
  }

  void add_segment(const Layout& flat, Owner owner, LayoutSummary& summary) {
    const Extent extent = flat.extent();
    summary.bytes = extent.length;
    if (owner.column != nullptr) owner.column->add_bytes(extent.length);

    const Footer& footer = file_.footer();
    const StoredBytes bytes(std::make_shared<PagedRegion>(footer.file, extent.offset, extent.length));
    const StoredNode root = parse_segment(footer, flat, bytes);
    summary.encoding = encoding_tree(root);
    if (owner.is_zone_map) return;
    if (owner.column != nullptr) return owner.column->add_encodings(root);

    // All the columns share this segment, as the last children of a struct array.
    if (root.id != "vortex.struct" || root.children.size() < tallies_.size()) return;
    const std::span columns = std::span(root.children).last(tallies_.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      tallies_[i].add_bytes(buffer_bytes(columns[i]));
      tallies_[i].add_encodings(columns[i]);
    }
  }

  const File& file_;
  std::vector<Tally> tallies_;
};

}  // namespace

Storage inspect(const File& file) { return Inspector(file).run(); }

}  // namespace tailrace::vortex
