#include "api/file_names.h"

#include "api/text_options.h"
#include "base/ascii.h"
#include "base/error.h"

namespace tailrace {
namespace {

struct Compressor {
  std::string_view extension;
  /// As the option `compression` names it, if we can write it.
  std::string_view codec = {};
};

constexpr Compressor kCompressors[] = {{"gz", "gzip"}, {"zst", "zstd"}, {"bz2"},    {"xz"},     {"zip"},
                                       {"lz4"},        {"br"},          {"snappy"}, {"deflate"}};

bool has_extension(std::string_view path, std::string_view extension) {
  const size_t dot = path.rfind('.');
  return dot != std::string_view::npos && ascii::equal_ignoring_case(path.substr(dot + 1), extension);
}

Compressor compressor_of(std::string_view path) {
  for (const Compressor& compressor : kCompressors) {
    if (has_extension(path, compressor.extension)) return compressor;
  }
  return {};
}

}  // namespace

std::string_view without_compressor_extension(std::string_view path) {
  return compressor_of(path).extension.empty() ? path : path.substr(0, path.rfind('.'));
}

Options with_implied_options(const Options& options, const Format& format, std::string_view path) {
  Options all;
  const std::string_view codec = compressor_of(path).codec;
  if (format.is_text && !codec.empty()) all.emplace_back("compression", codec);
  if (format.id == FormatId::kCsv && has_extension(without_compressor_extension(path), "tsv")) {
    all.emplace_back("output_delimiter", "tab");
  }
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

void check_name_is_true(std::string_view path, const Format& format, const OptionValues& options) {
  const Compressor named = compressor_of(path);
  if (named.extension.empty()) return;
  if (!format.is_text) {
    fail(ErrorCode::kInvalidArgument, "{} is not written as .{}, since it is compressed from within; leave that off {}",
         format.name, named.extension, path);
  }
  // Whoever says "none" may be compressing the bytes on their way.
  if (named.codec.empty() && !options.text("compression")) {
    fail(ErrorCode::kInvalidArgument, "cannot write {}: text is compressed as .gz or .zst, and not as .{}", path,
         named.extension);
  }
}

std::string extension_for(const Format& format, const OptionValues& options) {
  std::string extension = ".";
  extension += character_option(options, "output_delimiter") == '\t' ? "tsv" : format.extensions[0];
  for (const Compressor& compressor : kCompressors) {
    if (format.is_text && options.text("compression") == compressor.codec)
      extension.append(".").append(compressor.extension);
  }
  return extension;
}

}  // namespace tailrace
