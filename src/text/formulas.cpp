#include "text/formulas.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"

namespace tailrace::text {
namespace {

/// Beyond ASCII, the first byte of a character tells its block. Those from U+00C0 to U+1FFF and from U+3000 to U+D7FF
/// hold the world's scripts; punctuation, arrows and emoji lie outside them.
bool starts_letter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return ascii::is_letter(c) || (byte >= 0xC3 && byte <= 0xED && byte != 0xE2);
}

bool starts_letter_or_digit(char c) { return starts_letter(c) || ascii::is_digit(c); }

/// The name, such as "LOG10" or "T.TEST", with which the text ends; empty if there is none.
std::string_view last_name(std::string_view text) {
  const auto is_in_name = [](char c) {
    return starts_letter_or_digit(c) || ascii::is_continuation(c) || c == '_' || c == '.';
  };
  const std::string_view word =
      text.substr(std::find_if_not(text.rbegin(), text.rend(), is_in_name).base() - text.begin());
  return std::ranges::any_of(word, starts_letter) ? word : std::string_view();
}

/// A name and then a parenthesis, as in "-2+IF(A1,1,0)". A space between them is usual in prose, and so counts only
/// after the functions that reach outside the sheet.
bool calls_function(std::string_view text) {
  constexpr std::string_view kOutwardFunctions[] = {"DDE",        "HYPERLINK",   "IMPORTDATA", "IMPORTFEED",
                                                    "IMPORTHTML", "IMPORTRANGE", "IMPORTXML",  "WEBSERVICE"};
  for (size_t at = text.find('('); at != text.npos; at = text.find('(', at + 1)) {
    if (!last_name(text.substr(0, at)).empty()) return true;
    const std::string_view spaced = last_name(ascii::trim(text.substr(0, at)));
    const auto is_spaced = [&](std::string_view name) { return ascii::equal_ignoring_case(name, spaced); };
    if (std::ranges::any_of(kOutwardFunctions, is_spaced)) return true;
  }
  return false;
}

/// A reference into a program, as in "+cmd|'/c calc'!A0", or into a file, as in "+[a.xlsx]Sheet1!A1",
/// "+'C:\a.xls'!A1" and "+'file:///a.ods'#$Sheet1.A1".
bool calls_program_or_file(std::string_view text) {
  bool has_source = false;
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    has_source |= text[at] == '|' || text[at] == ']';
    const bool follows_quote = text[at - 1] == '\'';
    const bool ends_source = text[at] == '!' ? has_source || follows_quote : text[at] == '#' && follows_quote;
    const char next = text[at + 1];
    if (ends_source && (starts_letter_or_digit(next) || next == '$' || next == '\'' || next == '_')) return true;
  }
  return false;
}

/// For each byte, whether a CSV field that starts with it needs a closer look.
constexpr std::array<bool, 256> kMayStartFormula = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view("=+-@\"")) table[c] = true;
  return table;
}();

}  // namespace

bool is_formula(std::string_view text) {
  if (text.empty()) return false;
  if (text[0] == '=') return std::ranges::any_of(text, starts_letter_or_digit);
  if (text[0] != '+' && text[0] != '-' && text[0] != '@') return false;
  return calls_function(text) || calls_program_or_file(text);
}

std::optional<size_t> find_formula(std::span<const kernels::Cell> fields) {
  // Most blocks are cleared by one pass without branches. Even an empty cell has a byte that can be read.
  bool has_suspect = false;
  for (const kernels::Cell& field : fields) has_suspect |= kMayStartFormula[static_cast<unsigned char>(field.data[0])];
  if (!has_suspect) return std::nullopt;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string_view field = fields[i].view();
    // Doubled quotes inside a field change nothing that is_formula() looks for.
    if (is_formula(field.starts_with('"') ? field.substr(1, field.size() - 2) : field)) return i;
  }
  return std::nullopt;
}

void fail_formula(std::string_view what, std::string_view text) {
  fail(ErrorCode::kInvalidArgument,
       "{} is {:.60}, which a spreadsheet would run as a formula; set the option spreadsheet to true to put a ' before "
       "such text, or to false to write it exactly",
       what, text);
}

}  // namespace tailrace::text
