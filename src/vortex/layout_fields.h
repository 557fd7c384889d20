// The protobuf fields of the layouts' metadata, for the reader and the writer.
#pragma once

#include <cstdint>

namespace tailrace::vortex {

enum FlatLayoutField : uint64_t { kFlatInlineTree = 1 };
enum DictLayoutField : uint64_t { kDictLayoutCodeType = 1, kDictLayoutNullableCodes = 2 };
enum ListLayoutField : uint64_t { kListLayoutOffsetType = 1 };

/// The metadata of vortex.zoned is this byte, and then a message.
constexpr uint8_t kZonedVersion = 1;
enum ZonedLayoutField : uint64_t { kZonedZoneRows = 1, kZonedAggregates = 2 };
enum AggregateField : uint64_t { kAggregateId = 1, kAggregateOptions = 2 };

/// The options of the aggregates vortex.min and vortex.max.
enum BoundOptionsField : uint64_t { kBoundSkipsNans = 1 };

}  // namespace tailrace::vortex
