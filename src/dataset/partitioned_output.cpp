#include "dataset/partitioned_output.h"

#include <map>

#include "array/distinct_values.h"
#include "array/operators.h"
#include "array/plain.h"
#include "base/sinks.h"
#include "dataset/partition_path.h"
#include "dataset/staged_files.h"
#include "scan/row_grouper.h"
#include "text/display.h"

namespace tailrace {
namespace {

/// Any row that a partition still waits to write keeps its whole batch alive. So rows are dealt out in rounds of this
/// many bytes, and every partition writes its share before the next.
constexpr uint64_t kRoundBytes = 128 * kMiB;
/// Grouping takes some 20 bytes for each row, however narrow the rows are.
constexpr uint64_t kRoundRows = 4 * kMiB;

/// More than this is almost surely a mistake, such as partitioning by an id.
constexpr uint64_t kMostPartitions = 100'000;

[[noreturn]] void fail_too_many_partitions() {
  fail(ErrorCode::kLimit, "partition_by would write over {} folders; use columns with fewer values", kMostPartitions);
}

GroupLimits round_limits(const MemoryBudget& budget) {
  return {.rows = kRoundRows, .bytes = budget.share(Share::kPartitionRows, kRoundBytes)};
}

bool can_name_folders(const Type& type) {
  return type.has_number() || type.kind == Kind::kBool || type.kind == Kind::kDecimal || type.kind == Kind::kUtf8 ||
         type.kind == Kind::kNull;
}

std::vector<uint32_t> find_keys(const Field& schema, const std::vector<std::string>& names) {
  std::vector<uint32_t> keys;
  const ColumnFinder finder(schema);
  for (const std::string& name : names) {
    const ColumnPath path = at_place([] { return "partition_by"; }, [&] { return finder.find(name); });
    const Type& type = *schema.type->fields[path[0]].type;
    if (name.empty() || !can_name_folders(type)) {
      fail(ErrorCode::kInvalidArgument, "partition_by: column \"{}\", of {}, cannot name folders", name,
           type.to_string());
    }
    if (std::ranges::count(keys, path[0]) != 0) {
      fail(ErrorCode::kInvalidArgument, "partition_by names \"{}\" twice", name);
    }
    keys.push_back(path[0]);
  }
  if (keys.size() == schema.type->fields.size()) {
    fail(ErrorCode::kInvalidArgument, "partition_by leaves no column for the files to hold");
  }
  return keys;
}

/// Numbers the values of a column, with a number of its own for null.
Vector<uint32_t> codes_of(const Array& array) {
  const Field form = working_form({.type = array.type()});
  const Column column = decode(array, array.all_rows(), form);
  const Shape shape = form.type->shape();
  Vector<uint32_t> codes(column.size, 0);
  if (shape == Shape::kBits) {
    column.bits().for_each(true, [&](uint64_t row) { codes[row] = 1; });
  } else if (shape != Shape::kNull) {
    DistinctValues(shape == Shape::kBytes ? DistinctValues::kStrings : form.width())
        .encode(column, array.all_rows(), codes.data());
  }
  column.valid_bits().for_each(false, [&](uint64_t row) { codes[row] = UINT32_MAX; });
  return codes;
}

/// The rows that have each combination of the keys' values.
std::vector<Vector<uint32_t>> group_rows(const Batch& batch, std::span<const uint32_t> keys) {
  Vector<uint32_t> groups(batch.rows, 0);
  Vector<uint64_t> pairs(batch.rows);
  uint32_t group_count = 0;
  for (const uint32_t key : keys) {
    const Vector<uint32_t> codes = codes_of(*batch.columns[key]);
    for (uint64_t row = 0; row < batch.rows; ++row) pairs[row] = uint64_t{groups[row]} << 32 | codes[row];
    DistinctValues combinations(sizeof(uint64_t), {.entries = kMostPartitions});
    if (combinations.encode(pairs.data(), batch.rows, {}, groups.data()) < batch.rows) fail_too_many_partitions();
    group_count = combinations.size();
  }
  std::vector<Vector<uint32_t>> rows(group_count);
  for (uint32_t row = 0; row < batch.rows; ++row) rows[groups[row]].push_back(row);
  return rows;
}

/// Each partition picks rows from all over a batch, which compressed arrays would decode again every time.
ArrayPtr decoded_once(const Array& array, const Field& field) {
  const Field form = transform_fields(field, [](Field& part) {
    const bool is_dictionary = part.form.dictionary.has_value();
    part.form = {.bytes = BytesLayout::kAny, .list = ListLayout::kOffsets64, .ordered = part.form.ordered};
    if (is_dictionary) part.form.dictionary = NumberType::kI32;
  });
  return column_array(decode(array, array.all_rows(), form), form);
}

class PartitionedOutput final : public Output {
 public:
  PartitionedOutput(const Field& schema, Partitioning partitioning, Scheduler& scheduler)
      : schema_(schema),
        partitioning_(std::move(partitioning)),
        keys_(find_keys(schema, partitioning_.columns)),
        scheduler_(scheduler),
        files_(partitioning_.folder),
        rounds_(schema, round_limits(scheduler.budget()), [this](const Batch& round) { deal(round); }),
        decoding_(scheduler) {
    std::vector<Field> kept;
    for (uint32_t column = 0; column < schema.type->fields.size(); ++column) {
      if (std::ranges::count(keys_, column) != 0) continue;
      kept_.push_back(column);
      kept.push_back(schema.type->fields[column]);
    }
    file_schema_ = make_schema(std::move(kept), schema.metadata);

    // The format refuses a type or an option now, not at the first row.
    MemorySink nowhere;
    partitioning_.make_output(file_schema_, nowhere);
  }

  void write(Batch batch) override {
    const uint64_t bytes = batch.bytes;
    decoding_.submit(bytes, [this, given = std::move(batch)] {
      Batch decoded = given;
      for (size_t column = 0; column < decoded.columns.size(); ++column) {
        const Field& field = schema_.type->fields[column];
        decoded.columns[column] = at_column(field.name, [&] { return decoded_once(*given.columns[column], field); });
      }
      return [this, decoded] { rounds_.add(decoded); };
    });
  }

  void flush() override {
    decoding_.commit_all();
    rounds_.flush();
  }

  void finish() override {
    decoding_.commit_all();
    is_last_round_ = true;
    rounds_.flush();
    for (auto& [folder, partition] : partitions_) {
      scheduler_.check_cancelled();
      if (partition.output) partition.finish();
    }
    files_.commit();
  }

  uint64_t buffered_bytes() const override { return rounds_.pending_bytes(); }

 private:
  struct Partition final : Sink {
    Partition(PartitionedOutput& whole, const std::string& folder)
        : owner(whole),
          file(owner.files_.add(format("{}part-0{}", folder, owner.partitioning_.extension))),
          output(owner.partitioning_.make_output(owner.file_schema_, *this)) {}

    void write(ByteSpan bytes) override {
      owner.files_.append(file, bytes);
      if (owner.partitioning_.on_written) owner.partitioning_.on_written(bytes.size());
    }

    void finish() {
      output->finish();
      output.reset();
    }

    PartitionedOutput& owner;
    size_t file;
    std::unique_ptr<Output> output;  // Null once finished.
  };

  void deal(const Batch& round) {
    for (auto& [folder, offsets] : rows_by_folder(round)) {
      scheduler_.check_cancelled();
      Partition& partition = partition_for(folder);
      const Selection rows = Selection::from_offsets(0, std::move(offsets));
      rows.for_each_block(rows_per_batch(round), [&](const Selection& part, uint64_t) {
        Batch share{.rows = part.size(), .bytes = round.bytes / round.rows * part.size()};
        for (const uint32_t column : kept_) share.columns.push_back(select(round.columns[column], part));
        partition.output->write(std::move(share));
      });
      // An open output holds its dictionaries, and thousands of them would all take fresh memory.
      if (is_last_round_) {
        partition.finish();
      } else {
        partition.output->flush();
      }
    }
  }

  std::map<std::string, Vector<uint32_t>> rows_by_folder(const Batch& round) const {
    std::map<std::string, Vector<uint32_t>> folders;
    for (Vector<uint32_t>& rows : group_rows(round, keys_)) {
      Vector<uint32_t>& known = folders[folder_of(round, rows[0])];
      if (known.empty()) {
        known = std::move(rows);
      } else {  // Values that differ can be spelt alike, as all NaNs are.
        known.append(rows);
        std::ranges::sort(known);
      }
    }
    return folders;
  }

  static uint64_t rows_per_batch(const Batch& round) {
    constexpr uint64_t kBatchBytes = 4 * kMiB;
    return ceil_div(round.rows, ceil_div(round.bytes, kBatchBytes));
  }

  std::string folder_of(const Batch& batch, uint64_t row) const {
    std::string folder;
    for (const uint32_t key : keys_) {
      const Field& field = schema_.type->fields[key];
      folder += partition_folder({field.name, display_values(*batch.columns[key], RowRange{row, row + 1}, field)[0]});
      folder += '/';
    }
    return folder;
  }

  Partition& partition_for(const std::string& folder) {
    if (partitions_.size() == kMostPartitions && !partitions_.contains(folder)) fail_too_many_partitions();
    return partitions_.try_emplace(folder, *this, folder).first->second;
  }

  const Field schema_;
  const Partitioning partitioning_;
  const std::vector<uint32_t> keys_;
  std::vector<uint32_t> kept_;
  Field file_schema_;
  Scheduler& scheduler_;
  StagedFiles files_;
  std::map<std::string, Partition> partitions_;
  bool is_last_round_ = false;
  RowGrouper rounds_;
  TaskQueue decoding_;
};

}  // namespace

std::unique_ptr<Output> make_partitioned_output(const Field& schema, Partitioning partitioning, Scheduler& scheduler) {
  return std::make_unique<PartitionedOutput>(schema, std::move(partitioning), scheduler);
}

}  // namespace tailrace
