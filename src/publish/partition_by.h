// What `partition_by` names, and the folder that each row therefore goes to.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/partition_path.h"
#include "scan/input.h"

namespace tailrace {

/// More than this is almost surely a mistake, such as partitioning by an id.
constexpr uint64_t kMostPartitions = 100'000;

[[noreturn]] void fail_too_many_partitions();

/// The rows of a batch that go to one partition.
struct PartitionRows {
  /// Within the table, such as "year=2026/city=Oslo".
  std::string folder;
  Selection rows;
};

/// The keys of a table's partitions, outermost first. There may be none: the one partition's folder is then "".
/// Immutable and thread-safe.
class PartitionBy {
 public:
  /// Each of `names` is a top-level column, or a period of one, such as "day(at)". Throws kInvalidArgument.
  PartitionBy(const Field& schema, std::span<const std::string> names);

  /// The columns that a reader gets from the folders.
  const std::vector<Field>& fields() const { return fields_; }

  /// The columns of the schema that the files hold.
  const std::vector<uint32_t>& kept_columns() const { return kept_; }

  /// Each partition that has any of the batch's rows, once.
  std::vector<PartitionRows> divide(const Batch& batch) const;

  /// The folder that divide() gives to the rows of the file at `path`, however its own is spelt: `month=01` is
  /// `month=1` if the key is a number. Nothing if the path has other keys.
  std::optional<std::string> partition_of(std::string_view path) const;

  /// The partition in which every key is null.
  std::string folder_of_nulls() const;

  enum class Period : uint8_t { kYear, kMonth, kDay, kHour };

 private:
  struct Key {
    uint32_t column;
    std::optional<Period> period = {};
    /// A column that has the name of the period's key, as the rows of such a table do when they are read back.
    /// It must agree with the period, since the folders take its place.
    std::optional<uint32_t> namesake = {};
  };
  using Texts = std::vector<std::optional<std::string>>;

  void add_key(const std::string& name);
  Texts texts_of(size_t key, const Array& values, const Batch& batch, const Selection& rows) const;

  Field schema_;
  std::vector<Key> keys_;
  std::vector<Field> fields_;  // One for each key.
  std::vector<uint32_t> kept_;
};

}  // namespace tailrace
