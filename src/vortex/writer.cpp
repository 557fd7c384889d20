// Rows are gathered into row groups, and each leaf of each row group is compressed as a task. See
// docs/writing-vortex.md.
#include "vortex/writer.h"

#include <deque>
#include <map>
#include <unordered_set>

#include "array/operators.h"
#include "compress/compressor.h"
#include "scan/row_grouper.h"
#include "vortex/arrow_schema.h"
#include "vortex/write/bounds.h"
#include "vortex/write/leaf_writer.h"

namespace tailrace::vortex {
namespace {

constexpr uint64_t kGroupChunks = 4;
constexpr uint64_t kGroupBytes = 32 * kMiB;

/// Without a memory limit, a row group of a very wide table grows up to this, so that its chunks fill a zone.
constexpr uint64_t kWideGroupBytes = 256 * kMiB;

/// The zones that all columns together hold before they write some of their zone maps.
constexpr size_t kMostHeldZones = 65'536;
constexpr size_t kLeastHeldZonesPerLeaf = 64;

Schemes schemes_for(const WriteOptions& options) {
  Schemes schemes = options.compact ? Schemes::all() : Schemes::all().without(kCompactSchemes);
  if (options.edition < Edition::kCore202506) {
    schemes = schemes.without({Scheme::kSequence, Scheme::kPco, Scheme::kZstd});
  }
  if (options.edition < Edition::kCore202510) schemes = schemes.without({Scheme::kRle});
  if (options.edition < Edition::kCore202608_1) schemes = schemes.without({Scheme::kOnPair});
  return schemes;
}

GroupLimits group_limits(const Field& schema, const MemoryBudget& budget) {
  const uint64_t row_bytes = fixed_bytes_per_row(*schema.type);
  const uint64_t usual = std::clamp(saturating_multiply(row_bytes, kZoneRows), kGroupBytes, kWideGroupBytes);
  const uint64_t bytes = budget.share(Share::kVortexGroup, usual);
  // A row group that its bytes end has to wait for, and hold, the rows that do not fit. A guess at its rows spares
  // that.
  constexpr uint64_t kUsualValueBytes = 16;
  const auto is_variable = [](const Field& column) { return has_variable_bytes(*column.type); };
  const uint64_t usual_row_bytes =
      row_bytes + kUsualValueBytes * std::ranges::count_if(schema.type->fields, is_variable);
  const uint64_t chunks = std::min(bytes / kChunkRows / std::max<uint64_t>(usual_row_bytes, 1), kGroupChunks);
  // Whole chunks if they fit, and otherwise whole blocks of bit-packing.
  if (chunks == 0) return {.rows = kChunkRows, .bytes = bytes, .row_multiple = kBlockRows};
  return {.rows = chunks * kChunkRows, .bytes = bytes, .row_multiple = kChunkRows};
}

/// Whether the fields get layouts of their own, in which readers find them by name.
bool is_split(const Type& type) {
  if (type.kind != Kind::kStruct || type.fields.empty()) return false;
  std::unordered_set<std::string_view> names;
  return std::ranges::all_of(type.fields, [&](const Field& field) { return names.insert(field.name).second; });
}

size_t count_leaves(const Type& type) {
  if (!is_split(type)) return 1;
  size_t count = type.nullable;
  for (const Field& field : type.fields) count += count_leaves(*field.type);
  return count;
}

Leaf make_leaf(const Field& stored) {
  Leaf leaf{.field = compression_form(stored), .keeps_entries = stored.form.dictionary && can_keep_entries(stored)};
  leaf.field.form.dictionary.reset();
  leaf.decoded = leaf.field;
  leaf.decoded.type = with_nullable(leaf.field.type, true);
  return leaf;
}

/// Where a leaf's values come from.
struct LeafSource {
  size_t column;
  ColumnPath path;  ///< Within the column.
  bool is_validity = false;

  ColumnPath path_in_table() const {
    ColumnPath whole{static_cast<uint32_t>(column)};
    whole.insert(whole.end(), path.begin(), path.end());
    return whole;
  }

  ArrayPtr within(ArrayPtr column_array) const {
    ArrayPtr values = project(std::move(column_array), path);
    return is_validity ? validity_of(std::move(values)) : values;
  }
};

/// The columns that get Bloom filters, with their declared types. Each must be a leaf of `stored`.
std::map<ColumnPath, TypePtr> bloom_types(const Field& schema, const Field& stored, const WriteOptions& options) {
  std::map<ColumnPath, TypePtr> types;
  for (const ColumnPath& path : find_bloom_columns(schema, options.bloom_filters)) {
    const Field field = field_at(schema, path);
    const Type* parent = stored.type.get();
    for (const uint32_t index : std::span(path).first(path.size() - 1)) {
      parent = parent->fields[index].type.get();
      if (is_split(*parent)) continue;
      fail(ErrorCode::kInvalidArgument, "bloom_filters: column \"{}\" is not stored apart from the fields beside it",
           field.name);
    }
    types[path] = field.type;
  }
  return types;
}

class VortexOutput final : public Output {
 public:
  VortexOutput(const Field& schema, const WriteOptions& options, Sink& sink, Scheduler& scheduler)
      : stored_(stored_schema(schema, options.edition)),
        arrow_schema_(serialize_arrow_schema(schema, stored_)),
        options_(options),
        bloom_types_(bloom_types(schema, stored_, options)),
        limits_(group_limits(schema, scheduler.budget())),
        most_zones_(std::max(kMostHeldZones / count_leaves(*stored_.type), kLeastHeldZonesPerLeaf)),
        scheduler_(scheduler),
        file_(sink),
        grouper_(schema, limits_, scheduler.budget(), [this](const Batch& group) { submit(group); }),
        writing_(scheduler),
        compressing_(scheduler, 2 * (count_leaves(*stored_.type) - 1)) {
    for (size_t column = 0; column < columns().size(); ++column) add_leaves(columns()[column], {column, {}}, false);
  }

  void write(Batch batch) override { grouper_.add(batch); }

  void flush() override {
    grouper_.flush();
    compressing_.commit_all();
    writing_.commit_all();
    file_.flush();
  }

  void finish() override {
    grouper_.flush();
    compressing_.commit_all();
    for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      if (leaves_[leaf].has_open_dictionary()) hand_on(leaf, std::make_shared<LeafWork>(), 0);
    }
    writing_.commit_all();

    LayoutNode root{.id = "vortex.struct", .rows = rows_};
    std::vector<StoredStatistics> statistics;
    size_t next_leaf = 0;
    for (const Field& column : columns()) {
      statistics.push_back(is_split(*column.type) ? StoredStatistics() : leaves_[next_leaf].statistics());
      root.children.push_back(finish_layout(*column.type, next_leaf));
    }
    file_.finish(stored_, root, statistics, arrow_schema_, bloom_columns());
  }

  uint64_t buffered_bytes() const override { return grouper_.pending_bytes() + unwritten_bytes_; }

 private:
  const std::vector<Field>& columns() const { return stored_.type->fields; }

  void add_leaves(const Field& field, LeafSource source, bool under_nulls) {
    const Type& type = *field.type;
    if (!is_split(type)) {
      // Under a struct's nulls, a field that has none of its own stores values that no summary has seen.
      const bool has_zones = has_stored_bounds(type) && (type.nullable || !under_nulls);
      return add_leaf(field, std::move(source), has_zones);
    }
    if (type.nullable) add_leaf({.type = bool_type()}, {source.column, source.path, true}, false);
    source.path.push_back(0);
    for (const Field& child : type.fields) {
      add_leaves(child, source, under_nulls || type.nullable);
      ++source.path.back();
    }
  }

  void add_leaf(const Field& field, LeafSource source, bool has_zones) {
    Leaf leaf = make_leaf(field);
    if (const auto found = bloom_types_.find(source.path_in_table()); found != bloom_types_.end())
      leaf.bloom_type = found->second;
    const std::optional<size_t> most_zones = has_zones ? std::optional(most_zones_) : std::nullopt;
    leaves_.emplace_back(std::move(leaf), schemes_for(options_), options_.edition, most_zones);
    sources_.push_back(std::move(source));
  }

  std::vector<BloomColumn> bloom_columns() const {
    std::vector<BloomColumn> filtered;
    for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      const std::vector<BloomGroup>& groups = leaves_[leaf].bloom_groups();
      if (!groups.empty()) filtered.push_back({sources_[leaf].path_in_table(), kZoneRows, groups});
    }
    return filtered;
  }

  /// Takes the leaves in the order of add_leaves().
  LayoutNode finish_layout(const Type& type, size_t& next_leaf) {
    if (!is_split(type)) return leaves_[next_leaf++].finish(file_);
    LayoutNode layout{.id = "vortex.struct", .rows = rows_};
    if (type.nullable) layout.children.push_back(leaves_[next_leaf++].finish(file_));
    for (const Field& field : type.fields) layout.children.push_back(finish_layout(*field.type, next_leaf));
    return layout;
  }

  template <class Action>
  decltype(auto) at_leaf(size_t leaf, Action&& action) const {
    return at_column(columns()[sources_[leaf].column].name, action);
  }

  void submit(const Batch& group) {
    const uint64_t first_row = std::exchange(rows_, rows_ + group.rows);
    for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      const uint64_t bytes = group.bytes / leaves_.size();
      unwritten_bytes_ += bytes;
      ++compressing_count_;
      compressing_.submit(bytes, [this, leaf, first_row, bytes, column = group.columns[sources_[leaf].column]] {
        auto work = share_result(
            at_leaf(leaf, [&] { return leaves_[leaf].compress(*sources_[leaf].within(column), first_row); }));
        return [this, leaf, work, bytes] {
          --compressing_count_;
          hand_on(leaf, work, bytes);
        };
      });
    }
    // Any one task may hold all of its row group's input. So where memory is limited or row groups are large, the one
    // before is finished before another is gathered, unless it has too few tasks for the threads.
    if (scheduler_.budget().limit() == 0 && limits_.bytes == kGroupBytes) return;
    const size_t most_waiting = std::max<size_t>(leaves_.size(), 2 * scheduler_.threads());
    while (compressing_count_ > most_waiting) compressing_.commit_oldest();
  }

  /// All work passes through both queues, even if it has nothing to do in the second. So segments reach the file in one
  /// order, however far ahead the threads run.
  void hand_on(size_t leaf, const std::shared_ptr<LeafWork>& work, uint64_t bytes) {
    LeafWriter& writer = leaves_[leaf];
    const bool may_grow = dictionary_bytes_ <= limits_.bytes;
    dictionary_bytes_ -= writer.dictionary_bytes();
    writer.assign_dictionary(*work, may_grow);
    dictionary_bytes_ += writer.dictionary_bytes();

    writing_.submit(bytes, [this, leaf, work, bytes] {
      leaves_[leaf].compress_dictionary(*work);
      return [this, leaf, work, bytes] {
        at_leaf(leaf, [&] { leaves_[leaf].write(*work, file_); });
        unwritten_bytes_ -= bytes;
      };
    });
  }

  const Field stored_;
  const std::string arrow_schema_;
  const WriteOptions options_;
  const std::map<ColumnPath, TypePtr> bloom_types_;
  const GroupLimits limits_;
  const size_t most_zones_;
  const Scheduler& scheduler_;

  std::deque<LeafWriter> leaves_;
  std::vector<LeafSource> sources_;
  uint64_t rows_ = 0;
  size_t compressing_count_ = 0;
  uint64_t unwritten_bytes_ = 0;
  uint64_t dictionary_bytes_ = 0;

  ContainerWriter file_;
  RowGrouper grouper_;
  TaskQueue writing_;
  /// Looks two row groups ahead. One leaf often takes half of a row group's time, and while the submitting thread is
  /// busy with that, the others need the next such leaf.
  TaskQueue compressing_;
};

}  // namespace

std::unique_ptr<Output> make_output(const Field& schema, const WriteOptions& options, Sink& sink,
                                    Scheduler& scheduler) {
  return std::make_unique<VortexOutput>(schema, options, sink, scheduler);
}

}  // namespace tailrace::vortex
