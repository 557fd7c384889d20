#include "vortex/verify.h"

#include "base/damage.h"
#include "vortex/child_role.h"
#include "vortex/layout_reader.h"

namespace tailrace::vortex {
namespace {

/// What depends on a layout.
struct Dependents {
  std::string column;
  RowRange rows;
  /// Whether the layout has one row for each of `rows`, so that its chunks narrow them.
  bool row_by_row = true;
  /// Names what the layout is, unless that is the values themselves.
  const char* index = nullptr;

  Dependents of_child(const Layout& child, const ChildRole& role) const {
    Dependents narrowed = *this;
    narrowed.row_by_row = row_by_row && role.first_row;
    if (role.is_zone_map) narrowed.index = "the zone map";
    if (!narrowed.row_by_row) return narrowed;
    narrowed.rows = {rows.begin + *role.first_row, rows.begin + *role.first_row + child.rows()};
    if (role.field) narrowed.column += (column.empty() ? "" : ".") + role.name;
    return narrowed;
  }

  std::string describe() const {
    const std::string place = place_of_rows(column, rows);
    return index != nullptr ? format("{}: {}", place, index) : place;
  }
};

class ChecksumTest {
 public:
  ChecksumTest(const File& file, Scheduler& scheduler, std::vector<std::string>& problems)
      : file_(file), problems_(problems), queue_(scheduler) {}

  void test(const Layout& layout, const Dependents& dependents) {
    if (layout.kind() == LayoutKind::kFlat) return test_segment(layout.segment(), dependents);
    for (size_t i = 0, count = layout.child_count(); i < count; ++i) {
      test(layout.child(i), dependents.of_child(layout.child(i), role_of_child(layout, i)));
    }
  }

  void test_bloom_filters() {
    for (const BloomColumn& column : file_.bloom_columns()) {
      const std::string name = field_at(file_.schema(), column.path).name;
      for (const BloomGroup& group : column.groups) {
        test_segment(group.segment, {.column = name, .rows = group.rows, .index = "the Bloom filters"});
      }
    }
  }

  void finish() { queue_.commit_all(); }

 private:
  void test_segment(uint32_t id, const Dependents& dependents) {
    const Extent extent = file_.footer().segment(id);
    queue_.submit(extent.length, [this, id, extent, dependents]() -> TaskQueue::Commit {
      try {
        file_.open_segment(id, Reading::kWhole).all();
        return {};
      } catch (const Error& error) {
        if (!is_damage(error)) throw;
        const std::string line =
            format("{}: segment {} at byte {}: {}", dependents.describe(), id, extent.offset, error.what());
        return [this, line] { problems_.push_back(line); };
      }
    });
  }

  const File& file_;
  std::vector<std::string>& problems_;
  TaskQueue queue_;
};

}  // namespace

std::vector<Zone> zones_of(const std::shared_ptr<const File>& file, const ColumnPath& column) {
  const Layout& root = file->root_layout();
  if (root.rows() == 0) return {};
  return LayoutReader(file).zones(root, {0, root.rows()}, file->path_in_root(column));
}

std::optional<std::vector<std::string>> test_checksums(const FileBytes& bytes, Scheduler& scheduler) {
  std::vector<std::string> problems;
  try {
    const File file(bytes, {.verify_checksums = true});
    if (!file.tests_checksums()) return std::nullopt;
    const Layout& root = file.root_layout();
    ChecksumTest test(file, scheduler, problems);
    test.test(root, {.rows = {0, root.rows()}});
    test.finish();
    test.test_bloom_filters();
    test.finish();
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
    problems.emplace_back(error.what());
  }
  return problems;
}

}  // namespace tailrace::vortex
