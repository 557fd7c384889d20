#include <map>
#include <mutex>

#include "import/csv_file.h"
#include "import/import.h"
#include "import/json_file.h"

namespace tailrace {
namespace {

void check_text_options(const TextOptions& options) {
  const auto is_line_end = [](std::optional<char> c) { return c == '\n' || c == '\r'; };
  const std::string quote = options.quote.value_or("");
  if (is_line_end(options.delimiter) || is_line_end(options.escape) ||
      (quote + options.comment).find_first_of("\r\n") != std::string::npos) {
    fail(ErrorCode::kInvalidArgument, "a line end cannot be the delimiter, the quote, the escape or a comment's mark");
  }
  if (quote.size() > 1 || quote == " " || (!quote.empty() && quote.front() == '\0')) {
    fail(ErrorCode::kInvalidArgument, "quote must be one visible ASCII character, or empty, not \"{}\"", quote);
  }
  check_date_format(options.date_format);
}

/// What is passed over in a table's files for one reason, which is told once.
struct PassedOverKind {
  PassedOver PassedLines::* lines;
  std::string_view one;
  std::string_view many;
  std::string_view advice;
};

constexpr PassedOverKind kPassedOverKinds[] = {
    {&PassedLines::title, "line of a title or notes", "lines of titles or notes",
     "`skip_rows` says where a table starts"},
    {&PassedLines::bare_rows, "row of bare delimiters", "rows of bare delimiters",
     "to keep such rows, list the empty string in `null_values`"},
    {&PassedLines::bad_rows, "bad row", "bad rows", "without `bad_rows`, the error says what is wrong"},
};

}  // namespace

struct TextFiles::State {
  TextOptions options;
  std::shared_ptr<const GivenTypes> given;
  std::atomic<uint64_t> kept_bytes = 0;

  bool is_settled = false;

  std::mutex adding;
  std::map<size_t, std::shared_ptr<TextFile>> files;  // By their places in the table.

  template <class File>
  std::vector<File*> files_of() const {
    std::vector<File*> found;
    for (const auto& [place, file] : files) {
      if (auto* one = dynamic_cast<File*>(file.get())) found.push_back(one);
    }
    return found;
  }

  void tell(const PassedOverKind& kind, Run& run) const {
    uint64_t count = 0;
    std::string first;
    for (const auto& [place, file] : files) {
      const PassedOver& lines = file->passed_lines().*kind.lines;
      if (count == 0 && lines.count > 0) first = format("{}: line {}", file->name(), lines.first_line);
      count += lines.count;
    }
    if (count == 1) run.warn(format("{}: passed over 1 {}; {}", first, kind.one, kind.advice));
    if (count > 1) run.warn(format("{}: passed over the first of {} {}; {}", first, count, kind.many, kind.advice));
  }
};

TextFiles::TextFiles(TextOptions options) : state_(std::make_unique<State>()) {
  check_text_options(options);
  state_->given = std::make_shared<GivenTypes>(options);
  state_->options = std::move(options);
}

TextFiles::~TextFiles() = default;

void TextFiles::survey(const FileBytes& bytes, TextFormat text_format, size_t place, Scheduler& scheduler) {
  const SurveyPlan plan{state_->options, state_->given, scheduler, state_->kept_bytes};
  const auto read = [&]() -> std::shared_ptr<TextFile> {
    if (text_format == TextFormat::kCsv) return CsvFile::read(bytes, plan);
    return std::make_shared<JsonFile>(bytes, plan);
  };
  std::shared_ptr<TextFile> file = at_place([&] { return bytes.name(); }, read);
  const std::lock_guard lock(state_->adding);
  state_->files[place] = std::move(file);
}

void TextFiles::settle(Run& run, std::span<const Field> other_schemas) {
  TypeHints hints;
  for (const Field& schema : other_schemas) {
    for (const Field& column : schema.type->fields) hints.add(column.name, column.type);
  }
  const std::vector<JsonFile*> json = state_->files_of<JsonFile>();
  JsonFile::settle(json, hints);
  for (const JsonFile* file : json) {
    for (const TextColumn& column : file->columns()) hints.add(column.name, column.reading.type);
  }
  settle_csv_files(state_->files_of<CsvFile>(), hints);
  for (const PassedOverKind& kind : kPassedOverKinds) state_->tell(kind, run);
  state_->is_settled = true;
}

bool TextFiles::is_settled() const { return state_->is_settled; }

const Field& TextFiles::schema(size_t place) const { return state_->files.at(place)->schema(); }

uint64_t TextFiles::rows(size_t place) const { return state_->files.at(place)->rows(); }

InputPtr TextFiles::open(const FileBytes& bytes, size_t place) const { return state_->files.at(place)->open(bytes); }

InputPtr open_text(const FileBytes& bytes, TextFormat text_format, const TextOptions& options, Scheduler& scheduler) {
  TextFiles files(options);
  files.survey(bytes, text_format, 0, scheduler);
  files.settle(scheduler.run(), {});
  return files.open(bytes, 0);
}

}  // namespace tailrace
