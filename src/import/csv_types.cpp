// Settles the spelling and the type of each column, once all the CSV files of a table have been surveyed.
//
// A cell like "1.234" or "03/04/2026" is read as the nearest evidence shows: that of its own column, of its file, of
// its column in the other files, or of those files as a whole. Files with another delimiter are likely to come from
// another program and country, so they settle nothing, though they can cast doubt.
#include <map>
#include <set>
#include <unordered_map>

#include "import/csv_file.h"

namespace tailrace {
namespace {

/// What some columns prove, where they do not contradict each other.
class SpellingVotes {
 public:
  void add(const Spelling& evidence) {
    if (evidence.decimal_mark) marks_.insert(*evidence.decimal_mark);
    if (evidence.date_order) orders_.insert(*evidence.date_order);
  }

  bool has_decimal_commas() const { return marks_.contains(','); }

  Spelling agreed(char delimiter) const {
    Spelling spelling;
    if (marks_.size() == 1) spelling.decimal_mark = *marks_.begin();
    if (delimiter == ',' && marks_.contains('.')) spelling.decimal_mark = '.';
    if (orders_.size() == 1) spelling.date_order = *orders_.begin();
    return spelling;
  }

 private:
  std::set<char> marks_;
  std::set<DateOrder> orders_;
};

Spelling first_known(std::initializer_list<Spelling> spellings) {
  Spelling known;
  for (const Spelling& spelling : spellings) {
    if (!known.decimal_mark) known.decimal_mark = spelling.decimal_mark;
    if (!known.date_order) known.date_order = spelling.date_order;
  }
  return known;
}

class CsvSettlement {
 public:
  CsvSettlement(std::span<CsvFile* const> files, const TypeHints& hints) : hints_(hints) {
    for (const CsvFile* file : files) count_votes(*file);
    for (const CsvFile* file : files) {
      for (const CsvFile::FieldSurvey& field : file->fields()) {
        const Spelling others = spelling_around(*file, field);
        const CellProfile settled = field.profile.settled(or_usual(spelling_of(*file, field)), others);
        const auto [entry, is_first] = profiles_.try_emplace(field.name, settled);
        if (!is_first) entry->second.merge(settled);
      }
    }
  }

  std::vector<TextColumn> columns_of(const CsvFile& file) const {
    std::vector<TextColumn> columns;
    for (uint32_t source = 0; source < file.fields().size(); ++source) {
      const CsvFile::FieldSurvey& field = file.fields()[source];
      const TypePtr type = type_of(field);
      if (!field.is_wanted || (field.is_margin && type->kind == Kind::kNull)) continue;
      const Spelling spelling = spelling_of(file, field);
      if (field.profile.doubt()) check_doubt(file, field, *type, spelling);
      columns.push_back({field.name, source, {type, or_usual(spelling)}});
    }
    return columns;
  }

 private:
  /// The files that have one delimiter.
  struct Group {
    SpellingVotes all;
    std::unordered_map<std::string_view, SpellingVotes> by_column;
  };

  static Spelling or_usual(const Spelling& spelling) { return first_known({spelling, {'.', DateOrder::kDayFirst}}); }

  void count_votes(const CsvFile& file) {
    Group& group = groups_[file.rules().delimiter];
    SpellingVotes& own = votes_of_file_[&file];
    for (const CsvFile::FieldSurvey& field : file.fields()) {
      has_hints_of_commas_ |= field.profile.hints_at_decimal_commas();
      const Spelling evidence = field.profile.evidence(file.rules());
      if (!evidence.decimal_mark && !evidence.date_order) continue;
      for (SpellingVotes* votes : {&own, &group.all, &group.by_column[field.name]}) votes->add(evidence);
    }
    files_with_decimal_commas_ += own.has_decimal_commas();
  }

  Spelling spelling_around(const CsvFile& file, const CsvFile::FieldSurvey& field) const {
    const char delimiter = file.rules().delimiter;
    const Group& group = groups_.at(delimiter);
    const auto column = group.by_column.find(field.name);
    return first_known({{.decimal_mark = file.rules().decimal},
                        votes_of_file_.at(&file).agreed(delimiter),
                        column == group.by_column.end() ? Spelling() : column->second.agreed(delimiter),
                        group.all.agreed(delimiter)});
  }

  Spelling spelling_of(const CsvFile& file, const CsvFile::FieldSurvey& field) const {
    Spelling spelling = first_known({field.profile.required(), spelling_around(file, field)});
    // Where cells are not separated by semicolons, "1.234" has a decimal point unless the table shows otherwise.
    const bool has_point = field.profile.doubt() && field.profile.doubt()->text.find('.') != std::string::npos;
    const bool others_have_commas = files_with_decimal_commas_ > votes_of_file_.at(&file).has_decimal_commas();
    if (!spelling.decimal_mark && has_point && file.rules().delimiter != ';' && !others_have_commas &&
        !has_hints_of_commas_) {
      spelling.decimal_mark = '.';
    }
    return spelling;
  }

  TypePtr type_of(const CsvFile::FieldSurvey& field) const {
    if (field.given) return field.given;
    const CellProfile& profile = profiles_.at(field.name);
    // Words like "NA" are null in any column but one of text, and a column of nulls takes the others' type.
    const Type* hint = profile.has_values() ? nullptr : hints_.find(field.name);
    return hint != nullptr && hint->shape() != Shape::kBytes ? null_type() : profile.type();
  }

  void check_doubt(const CsvFile& file, const CsvFile::FieldSurvey& field, const Type& type,
                   const Spelling& spelling) const {
    const CellProfile& profile = field.profile;
    const auto refuse = [&](std::string_view problem) {
      fail(ErrorCode::kInvalidArgument, "{}: line {}: \"{:.60}\" in column \"{}\" {}, or keep it as text with `types`",
           file.name(), profile.doubt()->line, profile.doubt()->text, field.name, problem);
    };
    if (is_numeric(type) && profile.may_be_numbers() && !spelling.decimal_mark) {
      refuse("has either a decimal mark or a thousands separator; set `decimal` to \".\" or \",\"");
    }
    if (is_numeric(type) && !field.given && profile.may_be_lists(file.rules()) &&
        !spelling_around(file, field).decimal_mark) {
      refuse("is either a number or a list; set `decimal` to \",\" for a number");
    }
    if (is_numeric(type) && !field.given && spelling.decimal_mark == '.' && !file.rules().decimal &&
        profiles_.at(field.name).may_be_id_lists()) {
      refuse("is either a number or a list; set `decimal` to \".\" for a number");
    }
    if (is_dated(type) && profile.may_be_dates() && !spelling.date_order) {
      refuse("has either its day or its month first; set `date_format` to \"%d/%m/%Y\" or \"%m/%d/%Y\"");
    }
    if ((!field.given || is_dated(type)) && profile.may_have_short_years()) {
      refuse(format("looks like a date with a short year; set `date_format`, such as \"{}\"",
                    short_year_format(profile.doubt()->text)));
    }
  }

  const TypeHints& hints_;
  std::map<char, Group> groups_;
  std::unordered_map<const CsvFile*, SpellingVotes> votes_of_file_;
  size_t files_with_decimal_commas_ = 0;
  bool has_hints_of_commas_ = false;
  std::unordered_map<std::string_view, CellProfile> profiles_;  // Of all the files, settled.
};

}  // namespace

void settle_csv_files(std::span<CsvFile* const> files, const TypeHints& hints) {
  const CsvSettlement settlement(files, hints);
  for (CsvFile* file : files) file->set_columns(settlement.columns_of(*file));
}

}  // namespace tailrace
