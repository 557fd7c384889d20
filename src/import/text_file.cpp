#include "import/text_file.h"

#include <algorithm>

#include "array/deferred.h"
#include "array/operators.h"
#include "array/plain.h"
#include "base/lazy.h"

namespace tailrace {
namespace {

/// What the surveys of a table keep if no memory limit is set. Files of usual size are then parsed only once.
constexpr uint64_t kUsualKeptBytes = 512 * kMiB;

/// A block takes about this many times its text while it is parsed.
constexpr uint64_t kBlockGrowth = 4;

[[noreturn]] void fail_text_changed() { fail(ErrorCode::kIo, "the file has changed since it was opened"); }

/// A scan may need none of a file's text again. This still lets it notice one that has been written over in place.
size_t hash_head(const FileBytes& bytes) {
  if (bytes.in_memory() || bytes.is_remote()) return 0;
  return std::hash<std::string_view>()(text_of(bytes.read(0, std::min(bytes.size(), 4 * kKiB)).span()));
}

ArrayPtr integers_as_doubles(const ArrayPtr& integers, const TypePtr& type) {
  return deferred_array(type, integers->size(), [integers, type] {
    Vector<double> values(integers->size());
    integers->read_fixed(integers->all_rows(), values.data());
    for (double& value : values) value = static_cast<double>(load<int64_t>(&value));
    return fixed_array(type, integers->size(), values.finish(), sizeof(double), validity_of(integers));
  });
}

/// An array of the type that a block's own cells suggested as one of the settled type; null if that takes the text.
ArrayPtr as_settled(const ArrayPtr& array, const TypePtr& type) {
  const Type& guessed = *array->type();
  if (same_type(guessed, *type)) return array;
  if (guessed.kind == Kind::kNull) return null_array(type, array->size());
  if (guessed.kind == Kind::kNumber && type->kind == Kind::kNumber) {
    const bool widens = guessed.number == NumberType::kI64 && type->number == NumberType::kF64;
    return widens ? integers_as_doubles(array, type) : nullptr;
  }
  if (guessed.kind != Kind::kStruct || type->kind != Kind::kStruct) return nullptr;

  std::unordered_map<std::string_view, size_t> indices;
  for (const Field& field : guessed.fields) indices.emplace(field.name, indices.size());
  std::vector<ArrayPtr> fields;
  for (const Field& field : type->fields) {
    const auto found = indices.find(field.name);
    fields.push_back(found == indices.end() ? null_array(field.type, array->size())
                                            : as_settled(array->field(found->second), field.type));
    if (!fields.back()) return nullptr;
  }
  return struct_array(type, array->size(), std::move(fields), validity_of(array));
}

bool agrees(const Spelling& guessed, const Spelling& settled) {
  return (!guessed.decimal_mark || guessed.decimal_mark == settled.decimal_mark) &&
         (!guessed.date_order || guessed.date_order == settled.date_order);
}

}  // namespace

void PassedOver::add(const PassedOver& more) {
  if (more.count > 0 && (count == 0 || more.first_line < first_line)) first_line = more.first_line;
  count += more.count;
}

/// One scan's way through the blocks.
class TextFile::Pass final : public BatchPass {
 public:
  Pass(std::shared_ptr<const TextFile> file, FileBytes bytes, std::vector<uint32_t> columns)
      : file_(std::move(file)), bytes_(std::move(bytes)), columns_(std::move(columns)) {
    in_file(*file_, [&] {
      if (bytes_.size() != file_->file_bytes_ || hash_head(bytes_) != file_->head_hash_) fail_text_changed();
    });
  }

  std::optional<Batch> next() override {
    skip(0);
    if (next_ == file_->blocks_.size()) return std::nullopt;
    const Block& block = file_->blocks_[next_++];
    Batch batch{
        .columns = std::vector<ArrayPtr>(file_->columns_.size()), .rows = block.rows, .bytes = block.place.bytes};
    std::shared_ptr<const Unparsed> unparsed;
    for (const uint32_t index : columns_) {
      const TextColumn& column = file_->columns_[index];
      batch.columns[index] = file_->take_kept(block, column);
      if (batch.columns[index]) continue;
      if (!unparsed) unparsed = std::make_shared<Unparsed>(file_, read(block.place), block.rows);
      const auto parse = [unparsed, &column] { return unparsed->parse(column); };
      batch.columns[index] = deferred_array(column.reading.type, block.rows, parse);
    }
    return batch;
  }

  uint64_t skip(uint64_t rows) override {
    const std::vector<Block>& blocks = file_->blocks_;
    uint64_t skipped = 0;
    while (next_ < blocks.size() && blocks[next_].rows <= rows - skipped) skipped += blocks[next_++].rows;
    return skipped;
  }

 private:
  template <class Action>
  static auto in_file(const TextFile& file, const Action& action) -> decltype(action()) {
    return at_place([&] { return file.name(); }, action);
  }

  /// A block's text. It is split when its first column is needed, by the thread that needs it.
  class Unparsed {
   public:
    Unparsed(std::shared_ptr<const TextFile> file, TextBlock text, uint64_t rows)
        : file_(std::move(file)), text_(std::move(text)), rows_(rows) {}

    ArrayPtr parse(const TextColumn& column) const {
      return in_file(*file_, [&] {
        const SplitBlock& block = *split_.get([&] { return file_->split(text_); });
        if (block.rows() != rows_) fail_text_changed();
        return block.parse(column);
      });
    }

   private:
    std::shared_ptr<const TextFile> file_;
    TextBlock text_;
    uint64_t rows_;
    Lazy<std::unique_ptr<SplitBlock>> split_;
  };

  TextBlock read(const BlockPlace& place) {
    Vector<char> text;
    in_file(*file_, [&] {
      if (!stream_) stream_.emplace(bytes_, file_->encoding_, file_->memory_limit_);
      stream_->skip_to(place.offset);
      if (!stream_->read_up_to(place.bytes, text)) fail_text_changed();
    });
    return {std::move(text), place};
  }

  std::shared_ptr<const TextFile> file_;
  FileBytes bytes_;
  std::vector<uint32_t> columns_;
  std::optional<TextStream> stream_;
  size_t next_ = 0;
};

TextFile::TextFile(const FileBytes& bytes, std::string encoding, const SurveyPlan& plan)
    : name_(bytes.name()),
      encoding_(std::move(encoding)),
      memory_limit_(plan.scheduler.budget().limit()),
      file_bytes_(bytes.size()),
      head_hash_(hash_head(bytes)) {}

void TextFile::survey(TextReader& reader, size_t record_bytes, const SurveyPlan& plan) {
  // Each block costs something for every column, which enough rows have to share.
  constexpr uint64_t kLeastRecords = 256;
  constexpr uint64_t kMostBlockBytes = 32 * kMiB;
  const MemoryBudget& budget = plan.scheduler.budget();
  const uint64_t wanted = std::clamp<uint64_t>(kLeastRecords * record_bytes, kUsualBlockBytes, kMostBlockBytes);
  const uint64_t block_bytes = budget.share(Share::kSplit, kBlockGrowth * wanted) / kBlockGrowth;

  const auto take_block = [&] {
    for (reader.fill(block_bytes); !reader.is_last(); reader.widen()) {
      if (const size_t cut = find_cut(reader.text())) return reader.take(cut);
    }
    return reader.take(reader.text().size());
  };

  TaskQueue queue(plan.scheduler);
  for (bool is_last = false; !is_last;) {
    // A block is read only when it can start, so that it is still in cache, and reuses the last one's memory.
    while (!queue.has_room(kBlockGrowth * block_bytes)) queue.commit_oldest();
    std::shared_ptr<const TextBlock> block;
    try {
      block = std::make_shared<TextBlock>(take_block());
    } catch (const Error&) {
      queue.submit_failure();  // An earlier block may show the cause.
      break;
    }
    is_last = block->place().is_last;
    const bool is_kept = plan.kept_bytes < budget.share(Share::kSurvey, kUsualKeptBytes);
    const Progress progress{Progress::Unit::kBytes, is_last ? file_bytes_ : reader.file_position(), file_bytes_};
    queue.submit(kBlockGrowth * block->text().size(), [=, this, &plan]() -> TaskQueue::Commit {
      block->check_utf8();
      return [=, this, &plan, place = block->place(), merge = survey_block(*block, is_kept)] {
        add_block(place, merge(), is_kept, plan);
        if (!place.is_first || !place.is_last) plan.scheduler.run().report(progress);
      };
    });
  }
  queue.commit_all();
}

void TextFile::add_block(const BlockPlace& place, SurveyedBlock surveyed, bool is_kept, const SurveyPlan& plan) {
  constexpr uint64_t kBytesOfAnyArray = 512;
  if (!is_kept) surveyed.columns = std::vector<KeptColumn>();
  for (const KeptColumn& column : surveyed.columns) {
    const ArrayPtr& array = column.guess.array;
    plan.kept_bytes += kBytesOfAnyArray + (array ? decoded_bytes(*array, array->all_rows(), Measure::kAtMost) : 0);
  }
  std::ranges::sort(surveyed.columns, {}, &KeptColumn::source);
  rows_ += surveyed.rows;
  blocks_.push_back({place, surveyed.rows, is_kept, std::move(surveyed.columns)});
}

ArrayPtr TextFile::take_kept(const Block& block, const TextColumn& column) const {
  if (!block.is_kept) return nullptr;
  GuessedColumn guess;
  {
    const std::lock_guard lock(taking_);
    const auto found = std::ranges::lower_bound(block.kept, column.source, {}, &KeptColumn::source);
    if (found == block.kept.end() || found->source != column.source) return null_array(column.reading.type, block.rows);
    guess = std::exchange(found->guess, {});
  }
  const bool may_serve = guess.array && agrees(guess.spelling, column.reading.spelling);
  return may_serve ? as_settled(guess.array, column.reading.type) : nullptr;
}

void TextFile::set_columns(std::vector<TextColumn> columns) {
  columns_ = std::move(columns);
  std::vector<Field> fields;
  fields.reserve(columns_.size());
  for (const TextColumn& column : columns_) fields.push_back({column.name, column.reading.type});
  schema_ = make_schema(std::move(fields));
}

InputPtr TextFile::open(const FileBytes& bytes) const {
  return sequential_input(schema_, rows_, [file = shared_from_this(), bytes](const std::vector<uint32_t>& columns) {
    return std::make_unique<Pass>(file, bytes, columns);
  });
}

OnBadCell refuse_bad_cells(const TextBlock& block) {
  return [&block](Cell cell, const std::function<void()>& refuse) {
    at_place([&] { return format("line {}", block.line_of(cell.begin)); }, refuse);
  };
}

void TypeHints::add(const std::string& column, const TypePtr& type) {
  if (type->kind != Kind::kNull) types_.try_emplace(column, type);
}

const Type* TypeHints::find(const std::string& column) const {
  const auto found = types_.find(column);
  return found == types_.end() ? nullptr : found->second.get();
}

}  // namespace tailrace
