#include "vortex/splits.h"

#include "base/error.h"
#include "base/search.h"

namespace tailrace::vortex {
namespace {

using Boundaries = std::vector<Boundary>;
using Path = std::span<const uint32_t>;

/// A boundary stays hard only if both have it hard.
Boundaries unite(const Boundaries& first, const Boundaries& second) {
  Boundaries both(first.size() + second.size());
  size_t count = 0;
  auto a = first.begin();
  auto b = second.begin();
  while (a != first.end() && b != second.end()) {
    // The earlier boundary is taken, or both if they are at one row. Multiplying by the flags spares a branch that
    // would often be mispredicted.
    const bool take_a = a->row <= b->row;
    const bool take_b = b->row <= a->row;
    both[count++] = {std::min(a->row, b->row), take_a * a->bytes + take_b * b->bytes,
                     take_a && take_b && a->hard && b->hard};
    a += take_a;
    b += take_b;
  }
  both.resize(count);  // Both end at the same row.
  return both;
}

/// Uniting in pairs takes linear time for fields that are cut alike, and n log n for any.
Boundaries unite_all(std::span<Boundaries> fields) {
  if (fields.size() == 1) return std::move(fields[0]);
  return unite(unite_all(fields.first(fields.size() / 2)), unite_all(fields.subspan(fields.size() / 2)));
}

void collect(const Layout& layout, std::span<const Path> paths, uint64_t start, Boundaries& out);

Boundaries collect(const Layout& layout, std::span<const Path> paths) {
  Boundaries found;
  collect(layout, paths, 0, found);
  return found;
}

constexpr Path kEverything[] = {Path()};

uint64_t bytes_of(const Layout& layout) {
  uint64_t bytes = 0;
  for (const Boundary& boundary : collect(layout, kEverything)) bytes += boundary.bytes;
  return bytes;
}

/// `paths` are sorted.
Boundaries collect_struct(const Layout& layout, std::span<const Path> paths) {
  std::vector<Boundaries> fields;
  const auto add_field = [&](uint32_t index, std::span<const Path> within) {
    fields.push_back(at_place([&] { return format("field \"{}\"", layout.type()->fields[index].name); },
                              [&] { return collect(layout.field(index), within); }));
  };
  if (layout.validity()) fields.push_back(collect(*layout.validity(), kEverything));
  if (!paths.empty() && paths[0].empty()) {
    for (uint32_t index = 0; index < layout.type()->fields.size(); ++index) add_field(index, kEverything);
    paths = {};
  }
  std::vector<Path> within;
  for (size_t i = 0; i < paths.size(); ++i) {
    within.push_back(paths[i].subspan(1));
    if (i + 1 < paths.size() && paths[i + 1][0] == paths[i][0]) continue;
    add_field(paths[i][0], within);
    within.clear();
  }
  return fields.empty() ? Boundaries{{layout.rows()}} : unite_all(fields);
}

/// Where the chunks of a list's elements end among its rows is not known without the offsets, so it is estimated, on a
/// grid that lets sibling lists agree.
Boundaries collect_list(const Layout& layout) {
  const uint64_t rows = layout.rows();
  const uint64_t elements = layout.child(0).rows();
  const uint64_t cells = std::max<uint64_t>(64, std::bit_ceil(ceil_div(rows, 8192)));
  Boundaries found;
  const auto add = [&](uint64_t row, uint64_t bytes) {
    if (found.empty() || found.back().row != row) found.push_back({row, 0, row == rows});
    found.back().bytes += bytes;
  };
  for (const Boundary& boundary : collect(layout.child(0), kEverything)) {
    const Uint128 cell = (Uint128{boundary.row} * cells + elements / 2) / elements;
    add(std::max<uint64_t>(1, std::max<Uint128>(cell, 1) * rows / cells), boundary.bytes);
  }
  add(rows, bytes_of(layout.child(1)));
  return found;
}

/// Appends nothing for a layout without rows, and otherwise ends with a hard boundary.
void collect(const Layout& layout, std::span<const Path> paths, uint64_t start, Boundaries& out) {
  if (layout.rows() == 0) return;
  switch (layout.kind()) {
    case LayoutKind::kFlat: return out.push_back({start + layout.rows(), layout.extent().length});
    case LayoutKind::kChunked:
      if (out.empty()) out.reserve(layout.chunk_ends().size());
      for (size_t i = 0; i < layout.chunk_ends().size(); ++i) {
        collect(layout.child(i), paths, start + (i == 0 ? 0 : layout.chunk_ends()[i - 1]), out);
      }
      return;
    case LayoutKind::kDict: return collect(layout.child(1), kEverything, start, out);
    case LayoutKind::kZoned:
    case LayoutKind::kIndexed: return collect(layout.child(0), paths, start, out);
    case LayoutKind::kStruct:
    case LayoutKind::kList:
      for (const Boundary& boundary :
           layout.kind() == LayoutKind::kList ? collect_list(layout) : collect_struct(layout, paths)) {
        out.push_back({start + boundary.row, boundary.bytes, boundary.hard});
      }
  }
}

}  // namespace

std::vector<Boundary> collect_boundaries(const Layout& layout, std::span<const ColumnPath> paths) {
  std::vector<Path> sorted(paths.begin(), paths.end());
  const auto before = [](Path a, Path b) { return std::ranges::lexicographical_compare(a, b); };
  if (!std::ranges::is_sorted(sorted, before)) std::ranges::sort(sorted, before);
  return collect(layout, sorted);
}

}  // namespace tailrace::vortex
