#include "encodings/extension_type.h"

#include "base/bytes.h"
#include "base/error.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

/// Its metadata is the unit and, for a timestamp, a 16-bit length and the zone.
TypePtr parse_temporal(Kind kind, std::string_view id, Bytes metadata, const Type& storage) {
  const auto unit = metadata.take<uint8_t>();
  if (unit > static_cast<uint8_t>(TimeUnit::kDay)) fail_corrupt("{} has the unknown unit {}", id, unit);
  std::string_view zone;
  if (kind == Kind::kTimestamp) zone = text_of(metadata.take(metadata.take<uint16_t>()).span());
  if (!kernels::is_utf8(zone) || zone.find('\0') != std::string_view::npos) {
    fail_corrupt("a time zone's name is not text");
  }
  TypePtr type = temporal_type(kind, static_cast<TimeUnit>(unit), storage.nullable, std::string(zone));
  if (storage.kind != Kind::kNumber || storage.number != type->number) {
    fail_corrupt("{} should be stored as {}, not as {}", type->to_string(), name_of(type->number), storage.to_string());
  }
  return type;
}

std::string hexadecimal(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += format("{:02x}", static_cast<uint8_t>(byte));
  return text;
}

}  // namespace

Field arrow_extension(TypePtr storage, std::string_view name) {
  return {.type = std::move(storage),
          .metadata = {{std::string(kExtensionNameKey), std::string(name)}, {std::string(kExtensionMetadataKey), ""}}};
}

Field extension_field(std::string_view id, std::string_view metadata, Field storage) {
  constexpr std::pair<std::string_view, Kind> kTemporal[] = {{"vortex.date", Kind::kDate},
                                                             {"vortex.time", Kind::kTime},
                                                             {"vortex.timestamp", Kind::kTimestamp},
                                                             {"vortex.duration", Kind::kDuration}};
  const Type& stored = *storage.type;
  for (const auto& [name, kind] : kTemporal) {
    if (id == name) {
      return {.type = parse_temporal(kind, id, {bytes_of(metadata), "an extension type's metadata"}, stored)};
    }
  }
  if (id == "vortex.json" && stored.kind == Kind::kUtf8) return arrow_extension(storage.type, "arrow.json");
  if (id == "vortex.uuid") {
    TypePtr uuid = fixed_binary_type(16, stored.nullable);
    if (stored.kind != Kind::kFixedList || stored.fixed_size != 16 ||
        !same_type(*stored.element().type, *uuid->element().type)) {
      fail_corrupt("a UUID should be stored as 16 bytes, not as {}", stored.to_string());
    }
    return arrow_extension(std::move(uuid), "arrow.uuid");
  }
  // Some consumers refuse an Arrow extension that they do not know, or metadata that is not text.
  if (kernels::is_utf8(id)) storage.metadata.emplace_back("vortex:extension:id", id);
  if (!metadata.empty()) storage.metadata.emplace_back("vortex:extension:metadata", hexadecimal(metadata));
  return storage;
}

}  // namespace tailrace
