#include "api/table_opener.h"

#include <set>
#include <unordered_set>

#include "api/strays.h"
#include "api/table_files.h"
#include "base/damage.h"
#include "dataset/dataset.h"
#include "dataset/files_ahead.h"

namespace tailrace {
namespace {

/// A local footer takes only microseconds, so a task of its own would cost as much again.
constexpr size_t kLocalFilesPerTask = 16;

/// Opening text reads all of it. A file above this size gets all the threads to itself, and smaller ones get one each.
constexpr uint64_t kLargeTextBytes = 4 * kMiB;

/// Learns the schema and the rows of every fragment.
class FooterReader {
 public:
  FooterReader(const TableFiles& files, std::span<Fragment> fragments, std::shared_ptr<Run> run, Scheduler& scheduler)
      : files_(files), fragments_(fragments), run_(std::move(run)), scheduler_(scheduler), queue_(scheduler) {}

  void read_all() {
    Fetcher& fetcher = run_->fetcher();
    FilesAhead ahead(fragments_.size(), fetcher, [&](size_t file) { return files_.fetch_footer(file, fetcher); });
    for (size_t file = 0; file < fragments_.size(); ++file) {
      Lease footer = ahead.next();
      const bool is_text = seems_text(file);
      if (is_text && files_.stored()[file].info.size > kLargeTextBytes) {
        submit_waiting();
        queue_.commit_all();
        describe(file, files_.open_in_turn(file, scheduler_));
        continue;
      }
      const bool is_quick = !footer && !is_text && !files_.stored().may_be_remote();
      waiting_.push_back({file, std::move(footer)});
      if (!is_quick || waiting_.size() == kLocalFilesPerTask) submit_waiting();
    }
    submit_waiting();
    queue_.commit_all();
    describe_text();
  }

 private:
  struct Waiting {
    size_t file;
    Lease footer;
  };

  bool seems_text(size_t file) const {
    const Format* expected = files_.format(file);
    return expected == nullptr || expected->is_text;
  }

  void submit_waiting() {
    if (waiting_.empty()) return;
    // The scheduler starts threads by the bytes of its tasks. This is about what reading a footer costs.
    constexpr uint64_t kFooterWork = 16 * kKiB;
    const size_t last = waiting_.back().file;
    const uint64_t text_bytes = seems_text(last) ? files_.stored()[last].info.size : 0;
    const uint64_t bytes = waiting_.size() * kFooterWork + text_bytes;
    queue_.submit(bytes, [this, batch = std::exchange(waiting_, {})]() -> TaskQueue::Commit {
      Scheduler one_thread(run_, 1);
      std::vector<std::pair<size_t, InputPtr>> inputs;
      inputs.reserve(batch.size());
      for (const Waiting& waiting : batch)
        inputs.emplace_back(waiting.file, files_.open_in_turn(waiting.file, one_thread));
      return [this, inputs = std::move(inputs)] {
        for (const auto& [file, input] : inputs) describe(file, input);
      };
    });
  }

  /// Text has no input yet.
  void describe(size_t file, const InputPtr& input) {
    if (input) {
      fragments_[file].schema = schemas_.share(input->schema());
      fragments_[file].rows = input->num_rows();
    } else {
      text_files_.push_back(file);
    }
    run_->report({.unit = Progress::Unit::kFiles, .done = file + 1, .total = fragments_.size()});
  }

  void describe_text() {
    if (text_files_.empty()) return;
    std::unordered_set<const Field*> seen;
    std::vector<Field> other_schemas;
    for (const Fragment& fragment : fragments_) {
      if (fragment.schema && seen.insert(fragment.schema.get()).second) other_schemas.push_back(*fragment.schema);
    }
    files_.settle_text(*run_, other_schemas);
    for (const size_t file : text_files_) {
      fragments_[file].schema = schemas_.share(files_.text_schema(file));
      fragments_[file].rows = files_.text_rows(file);
    }
  }

  const TableFiles& files_;
  std::span<Fragment> fragments_;
  std::shared_ptr<Run> run_;
  Scheduler& scheduler_;
  SchemaPool schemas_;
  std::vector<Waiting> waiting_;
  std::vector<size_t> text_files_;
  TaskQueue queue_;
};

/// An option that suits none of the files was meant for something else, such as `delimiter` for the output.
void check_options_apply(const OptionValues& values, const std::set<const Format*>& formats) {
  if (formats.contains(nullptr)) return;
  for (const Option& option : all_options()) {
    if (option.direction != Direction::kInput || !values.text(option.name)) continue;
    if (std::ranges::any_of(formats, [&](const Format* format) { return option.applies_to(format->id); })) continue;
    fail_does_not_apply(option, **formats.begin());
  }
}

void check_no_sidecar(const TableFiles& files, std::span<const Fragment> fragments) {
  std::unordered_set<std::string_view> columnar_names;
  std::unordered_set<const Field*> seen;
  for (const Fragment& fragment : fragments) {
    if (files.format(fragment.file)->is_text || !seen.insert(fragment.schema.get()).second) continue;
    for (const Field& column : fragment.schema->type->fields) columnar_names.insert(column.name);
  }
  if (seen.empty()) return;
  const auto is_shared = [&](const Field& column) { return columnar_names.contains(column.name); };
  for (const Fragment& fragment : fragments) {
    if (!files.format(fragment.file)->is_text || files.stored()[fragment.file].is_named) continue;
    const std::vector<Field>& columns = fragment.schema->type->fields;
    const bool is_empty = columns.empty() && fragment.rows == 0U;
    if (!is_empty && std::ranges::none_of(columns, is_shared)) fail_sidecar(fragment.path);
  }
}

/// Tries each file in turn, and returns the errors of those that it took out.
std::vector<std::string> remove_damaged(TableOrigin& origin, const InputOptions& options, Scheduler& scheduler) {
  const TableFiles files(origin, options, scheduler.run().budget());
  std::vector<FoundFile> kept;
  std::vector<std::string> errors;
  for (size_t file = 0; file < origin.files.size(); ++file) {
    scheduler.check_cancelled();
    try {
      files.open_in_turn(file, scheduler);
      kept.push_back(origin.files[file]);
    } catch (const Error& error) {
      if (!is_damage(error)) throw;
      errors.emplace_back(error.what());
    }
  }
  origin.files = std::move(kept);
  return errors;
}

}  // namespace

File::State open_table(TableOrigin origin, const InputOptions& options, const std::shared_ptr<Run>& run,
                       Scheduler& scheduler) {
  remove_strays(origin, options, scheduler);
  const auto files = std::make_shared<const TableFiles>(origin, options, run->budget());
  std::vector<Fragment> fragments;
  fragments.reserve(origin.files.size());
  for (const FoundFile& file : origin.files) {
    const std::string& path = file.info.path;
    fragments.push_back({.file = fragments.size(),
                         .path = path,
                         .keys = partition_values(std::string_view(path).substr(file.partitions_from))});
  }
  if (!options.table.schema) {
    FooterReader(*files, fragments, run, scheduler).read_all();
    check_no_sidecar(*files, fragments);
  }
  std::set<const Format*> formats;
  for (const Fragment& fragment : fragments) formats.insert(files->format(fragment.file));
  check_options_apply(options.values, formats);

  const std::shared_ptr<const Dataset> dataset = open_dataset(std::move(fragments), files, options.table, scheduler);
  const std::vector<std::string>& locations = origin.locations;
  std::string name =
      locations.size() == 1 ? locations[0] : format("{} and {} more", locations[0], locations.size() - 1);
  return {.table = dataset,
          .name = std::move(name),
          .origin = std::make_shared<const TableOrigin>(std::move(origin)),
          .many = ManyFiles{dataset, files},
          .cache = options.cache};
}

File::State open_undamaged_table(TableOrigin origin, const InputOptions& options, const std::shared_ptr<Run>& run,
                                 Scheduler& scheduler, std::vector<std::string>& problems) {
  remove_strays(origin, options, scheduler);
  try {
    return open_table(origin, options, run, scheduler);
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
    problems = remove_damaged(origin, options, scheduler);
    if (problems.empty()) throw;
  }
  if (origin.files.empty()) {
    std::string lines;
    for (const std::string& problem : problems) lines += (lines.empty() ? "" : "\n") + problem;
    fail_corrupt("{}", lines);
  }
  return open_table(std::move(origin), options, run, scheduler);
}

}  // namespace tailrace
