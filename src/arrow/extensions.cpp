#include "arrow/extensions.h"

#include <algorithm>

namespace tailrace {
namespace {

constexpr std::string_view kVariantExtension = "arrow.parquet.variant";
constexpr std::string_view kOfEntriesKey = "tailrace:extension:of_entries";

bool is_extension_key(std::string_view key) { return key == kExtensionNameKey || key == kExtensionMetadataKey; }

bool is_marked(const Field& field) {
  return std::ranges::find(field.metadata, kOfEntriesKey, &Metadata::value_type::first) != field.metadata.end();
}

void mark_extension_as_of_entries(Field& field) {
  if (!field.extension_name().empty() && !is_marked(field)) field.metadata.emplace_back(kOfEntriesKey, "");
}

/// These extensions fix their storage, and it is never a dictionary.
bool forbids_dictionary_storage(std::string_view name) {
  return (name.starts_with("arrow.") && name != "arrow.opaque") || name.starts_with("pandas.");
}

}  // namespace

void make_dictionary(Field& field, NumberType codes) {
  if (!field.form.dictionary) mark_extension_as_of_entries(field);
  field.form.dictionary = codes;
}

void adopt_extension(Field& encoded, const Field& values) {
  const bool has_own = !encoded.extension_name().empty();
  if (!has_own) {
    for (const auto& entry : values.metadata) {
      if (is_extension_key(entry.first) || entry.first == kOfEntriesKey) encoded.metadata.push_back(entry);
    }
  }
  const bool adds_dictionary = encoded.form.dictionary && !values.form.dictionary;
  if (adds_dictionary && (!has_own || forbids_dictionary_storage(encoded.extension_name()))) {
    mark_extension_as_of_entries(encoded);
  }
}

ExportedMetadata exported_metadata(const Field& field) {
  ExportedMetadata exported;
  Metadata& extension = has_extension_entries(field) ? exported.of_entries : exported.of_field;
  for (const auto& entry : field.metadata) {
    if (entry.first != kOfEntriesKey) (is_extension_key(entry.first) ? extension : exported.of_field).push_back(entry);
  }
  if (field.type->kind == Kind::kVariant && field.extension_name().empty()) {
    extension.emplace_back(kExtensionNameKey, kVariantExtension);
    extension.emplace_back(kExtensionMetadataKey, "");
  }
  return exported;
}

Metadata ipc_metadata(const Field& field) {
  auto [metadata, of_entries] = exported_metadata(field);
  if (!of_entries.empty()) {
    metadata.insert(metadata.end(), of_entries.begin(), of_entries.end());
    metadata.emplace_back(kOfEntriesKey, "");
  }
  return metadata;
}

bool has_extension_entries(const Field& field) {
  return field.form.dictionary && (field.type->kind == Kind::kVariant || is_marked(field));
}

bool names_variant(const Field& field) { return field.extension_name() == kVariantExtension; }

}  // namespace tailrace
