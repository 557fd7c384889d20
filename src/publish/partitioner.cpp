// Rows are decoded a group at a time, and held until the groups fill a round. At the end of a round, a partition that
// has enough rows for a good row group encodes them, and the others spill theirs. At the end of the input, each
// partition encodes what it has left.
//
// Encoding every partition in every round would be simpler. But its row groups would be tiny, and the footers that
// describe them would grow in memory as partitions times columns times rounds.
#include "publish/partitioner.h"

#include <map>

#include "array/builder.h"
#include "array/plain.h"
#include "publish/spill.h"
#include "run/held_bytes.h"
#include "scan/row_grouper.h"

namespace tailrace {
namespace {

constexpr uint64_t kRoundBytes = 128 * kMiB;

/// A round has about this many groups, so that several threads can decode it. The size of one is also the least that is
/// worth a row group.
constexpr uint64_t kGroupsPerRound = 8;

/// Dividing a group takes some 20 bytes for each row, however narrow the rows are. So a row counts as at least this.
constexpr uint64_t kLeastRowBytes = 32;

/// An open file holds its dictionaries and its footer in memory.
constexpr size_t kMostOpenFiles = 16;

/// One partition's rows of a decoded group, or a record of those that it has spilled.
struct Piece {
  std::shared_ptr<const std::vector<ArrayPtr>> columns;
  Selection rows;
  uint64_t bytes = 0;
};

/// How a column is held between the input and a file.
Field held_form(const Field& field) {
  return transform_fields(field, [](Field& part) {
    // An unordered dictionary is held as its values, so that no partition carries the entries of another.
    const bool keeps_entries = part.form.dictionary && part.form.ordered;
    // The file's output checks the text when it decodes it again.
    part.form = {.bytes = BytesLayout::kOffsets64, .list = ListLayout::kOffsets64, .check_utf8 = false};
    if (keeps_entries) part.form.dictionary = NumberType::kI32;
    part.form.ordered = keeps_entries;
  });
}

std::vector<ArrayPtr> arrays_over(std::span<const Column> columns, std::span<const Field> forms) {
  std::vector<ArrayPtr> arrays;
  arrays.reserve(columns.size());
  for (size_t index = 0; index < columns.size(); ++index) arrays.push_back(column_array(columns[index], forms[index]));
  return arrays;
}

/// Joins a partition's pieces, which may be of a row each, into batches of a useful size.
class PieceJoiner {
 public:
  using Consumer = std::function<void(const DecodedRows&)>;

  PieceJoiner(std::span<const Field> forms, Consumer consume) : forms_(forms), consume_(std::move(consume)) {}

  void add(Piece piece) {
    constexpr uint64_t kBatchBytes = 2 * kMiB;
    constexpr size_t kMostPieces = 64;  // A spilled one has arrays of its own, which may outweigh its rows.
    joined_.rows += piece.rows.size();
    joined_.bytes += piece.bytes;
    pieces_.push_back(std::move(piece));
    if (joined_.bytes >= kBatchBytes || pieces_.size() == kMostPieces) flush();
  }

  void flush() {
    if (pieces_.empty()) return;
    for (size_t column = 0; column < forms_.size(); ++column) {
      const std::unique_ptr<Builder> builder = Builder::make(forms_[column], joined_.rows);
      at_column(forms_[column].name, [&] {
        for (const Piece& piece : pieces_) (*piece.columns)[column]->append_to(piece.rows, *builder);
      });
      joined_.columns.push_back(builder->finish());
    }
    pieces_.clear();
    consume_(std::exchange(joined_, {}));
  }

 private:
  std::span<const Field> forms_;
  Consumer consume_;
  std::vector<Piece> pieces_;
  DecodedRows joined_;
};

class Partitioner final : public DraftingOutput {
 public:
  Partitioner(const Field& schema, const PartitionBy& keys, const DraftMaker& maker, OnPartition on_partition,
              Scheduler& scheduler)
      : keys_(keys),
        maker_(maker),
        on_partition_(std::move(on_partition)),
        scheduler_(scheduler),
        round_bytes_(scheduler.budget().share(Share::kPartitionRows, kRoundBytes)),
        group_bytes_(round_bytes_ / kGroupsPerRound),
        held_(scheduler.budget()),
        groups_(schema, {.rows = group_bytes_ / kLeastRowBytes, .bytes = group_bytes_}, scheduler.budget(),
                [this](const Batch& group) { submit_group(group); }),
        encoding_(scheduler),
        dividing_(scheduler) {
    for (const Field& field : maker.schema.type->fields) forms_.push_back(held_form(field));
  }

  void write(Batch batch) override { groups_.add(batch); }

  void flush() override {
    groups_.flush();
    dividing_.commit_all();
    end_round();
  }

  void finish() override {
    groups_.flush();
    dividing_.commit_all();
    // Large partitions spread their own work over the threads, while each small one is a task.
    for (auto& [folder, partition] : partitions_) {
      if (!partition.files && partition.waiting_bytes >= group_bytes_) {
        partition.files = maker_.rolling_files(folder, scheduler_);
      }
      if (partition.files) close(partition);
    }
    for (auto& [folder, partition] : partitions_) {
      if (partition.waiting_bytes != 0) submit_whole(folder, partition);
    }
    encoding_.commit_all();
    held_.set(0);
  }

  uint64_t buffered_bytes() const override { return groups_.pending_bytes() + held_.bytes(); }
  std::vector<Draft> take_drafts() override { return std::move(drafts_); }

 private:
  struct Partition {
    /// Its rows that no file has yet: first those that are spilled, and then those of this round.
    SpillFile::List spilled;
    std::vector<Piece> pieces;
    uint64_t waiting_bytes = 0;

    uint64_t last_round = 0;  ///< In which it got rows.
    std::unique_ptr<DraftingOutput> files;
  };

  struct DividedGroup {
    std::vector<std::pair<std::string, Piece>> pieces;  ///< With their partitions' folders.
    uint64_t memory = 0;
  };

  void submit_group(const Batch& group) {
    dividing_.submit(std::min(group.bytes, group_bytes_), [this, group] {
      return [this, divided = share_result(divide(group))] { hold(std::move(*divided)); };
    });
  }

  /// Each partition picks rows from all over a group, which compressed arrays would decode again every time.
  DividedGroup divide(const Batch& group) const {
    constexpr uint64_t kPieceOverhead = 256;
    std::vector<Column> decoded;
    for (size_t index = 0; index < forms_.size(); ++index) {
      const Array& array = *group.columns[keys_.kept_columns()[index]];
      decoded.push_back(at_column(forms_[index].name, [&] { return decode(array, array.all_rows(), forms_[index]); }));
    }
    const auto columns = std::make_shared<const std::vector<ArrayPtr>>(arrays_over(decoded, forms_));

    uint64_t row_bytes = 0;
    std::vector<const Array*> variable;
    for (const ArrayPtr& column : *columns) {
      row_bytes += fixed_bytes_per_row(*column->type());
      if (has_variable_bytes(*column->type())) variable.push_back(column.get());
    }

    DividedGroup divided{.memory = group.rows * sizeof(uint32_t)};
    for (auto& [folder, rows] : keys_.divide(group)) {
      uint64_t bytes = row_bytes * rows.size();
      for (const Array* column : variable) bytes += column->variable_bytes(rows, Measure::kExact);
      divided.memory += bytes + kPieceOverhead;
      divided.pieces.emplace_back(std::move(folder), Piece{columns, std::move(rows), bytes});
    }
    return divided;
  }

  void hold(DividedGroup group) {
    // A full round is ended only now, so that an input that just fits never spills.
    if (held_.bytes() != 0 && held_.bytes() + group.memory > round_bytes_) end_round();
    held_.set(held_.bytes() + group.memory);
    for (auto& [folder, piece] : group.pieces) {
      const auto [entry, is_new] = partitions_.try_emplace(folder);
      if (partitions_.size() > kMostPartitions) fail_too_many_partitions();
      if (is_new) on_partition_(folder);
      Partition& partition = entry->second;
      partition.waiting_bytes += piece.bytes;
      partition.last_round = round_;
      partition.pieces.push_back(std::move(piece));
    }
  }

  void end_round() {
    for (auto& [folder, partition] : partitions_) {
      if (partition.last_round != round_) continue;
      if (partition.waiting_bytes >= group_bytes_ && (partition.files || try_to_open(folder, partition))) {
        encode_waiting(partition, *partition.files);
        partition.files->flush();
      } else {
        submit_spill(partition);
      }
    }
    encoding_.commit_all();
    held_.set(0);
    ++round_;
  }

  /// To make room, it ends the file of the partition that has gone longest without rows: in sorted input, for good.
  bool try_to_open(const std::string& folder, Partition& partition) {
    if (open_.size() == kMostOpenFiles) {
      const auto idlest = std::ranges::min_element(open_, {}, &Partition::last_round);
      if ((*idlest)->last_round == round_) return false;
      close(**idlest);
      open_.erase(idlest);
    }
    partition.files = maker_.rolling_files(folder, scheduler_);
    open_.push_back(&partition);
    return true;
  }

  void close(Partition& partition) {
    add_drafts(encode_to_end(partition, *partition.files));
    partition.files.reset();
  }

  void submit_spill(Partition& partition) {
    if (!spill_) spill_.emplace(maker_.staging.scratch_folder());
    encoding_.submit(std::min(partition.waiting_bytes, group_bytes_), [this, &partition] {
      PieceJoiner joiner(forms_, [&](const DecodedRows& rows) { spill_->append(partition.spilled, rows); });
      for (Piece& piece : std::exchange(partition.pieces, {})) joiner.add(std::move(piece));
      joiner.flush();
      return TaskQueue::Commit();
    });
  }

  void submit_whole(const std::string& folder, Partition& partition) {
    encoding_.submit(partition.waiting_bytes, [this, &folder, &partition] {
      // The run outlives the task, which therefore needs no share in it.
      Scheduler this_thread(std::shared_ptr<Run>(std::shared_ptr<Run>(), &scheduler_.run()), 1);
      const std::vector<Draft> drafts = encode_to_end(partition, *maker_.rolling_files(folder, this_thread));
      return [this, drafts] { add_drafts(drafts); };
    });
  }

  void encode_waiting(Partition& partition, Output& files) const {
    PieceJoiner joiner(forms_, [&](const DecodedRows& rows) {
      files.write({.columns = arrays_over(rows.columns, forms_), .rows = rows.rows, .bytes = rows.bytes});
    });
    if (spill_) {
      spill_->read(std::exchange(partition.spilled, {}), [&](const DecodedRows& rows) {
        joiner.add({std::make_shared<const std::vector<ArrayPtr>>(arrays_over(rows.columns, forms_)),
                    RowRange{0, rows.rows}, rows.bytes});
      });
    }
    for (Piece& piece : std::exchange(partition.pieces, {})) joiner.add(std::move(piece));
    joiner.flush();
    partition.waiting_bytes = 0;
  }

  std::vector<Draft> encode_to_end(Partition& partition, DraftingOutput& files) const {
    encode_waiting(partition, files);
    files.finish();
    return files.take_drafts();
  }

  void add_drafts(const std::vector<Draft>& drafts) { drafts_.insert(drafts_.end(), drafts.begin(), drafts.end()); }

  const PartitionBy& keys_;
  const DraftMaker& maker_;
  const OnPartition on_partition_;
  Scheduler& scheduler_;
  const uint64_t round_bytes_;
  const uint64_t group_bytes_;
  std::vector<Field> forms_;  // Of the columns that the files hold.

  std::map<std::string, Partition> partitions_;
  std::vector<Partition*> open_;
  std::optional<SpillFile> spill_;
  std::vector<Draft> drafts_;
  uint64_t round_ = 1;
  HeldBytes held_;  // By this round's groups.

  RowGrouper groups_;
  TaskQueue encoding_;
  TaskQueue dividing_;
};

}  // namespace

std::unique_ptr<DraftingOutput> make_partitioner(const Field& schema, const PartitionBy& keys, const DraftMaker& drafts,
                                                 OnPartition on_partition, Scheduler& scheduler) {
  return std::make_unique<Partitioner>(schema, keys, drafts, std::move(on_partition), scheduler);
}

}  // namespace tailrace
