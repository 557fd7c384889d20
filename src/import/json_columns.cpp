#include "import/json_columns.h"

#include <algorithm>

#include "array/operators.h"
#include "array/plain.h"
#include "import/plain_values.h"
#include "import/spread_array.h"

namespace tailrace {
namespace {

bool is_json_null(Cell cell) { return cell.begin == 0 && cell.size == 0; }

ArrayPtr validity_of_cells(std::span<const Cell> cells) {
  NullRows nulls(cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (is_json_null(cells[row])) nulls.add(row);
  }
  return nulls.finish();
}

/// `ends` has one for each of the node's cells that is not null.
ArrayPtr list_of_cells(const JsonNode& node, const TypePtr& type, std::span<const uint32_t> ends, ArrayPtr elements) {
  Vector<uint32_t> offsets(node.cells.size() + 1);
  offsets[0] = 0;
  for (size_t row = 0, next = 0; row < node.cells.size(); ++row) {
    offsets[row + 1] = is_json_null(node.cells[row]) ? offsets[row] : ends[next++];
  }
  return list_array(type, offsets_array(std::move(offsets)), std::move(elements), validity_of_cells(node.cells));
}

/// Reads the nodes of a tree as any type, and tells of the cells that do not suit it.
class NodeParser {
 public:
  NodeParser(const JsonSource& source, const OnBadCell& on_bad_cell) : source_(source), on_bad_cell_(on_bad_cell) {}

  ArrayPtr parse(const JsonNode* node, const TypePtr& type) const {
    if (node == nullptr || node->kinds == 0) return null_array(type, node == nullptr ? 0 : node->cells.size());
    switch (type->kind) {
      case Kind::kStruct: return parse_struct(*node, type);
      case Kind::kList: return parse_list(*node, type);
      case Kind::kFixedList: return parse_fixed_list(*node, type);
      case Kind::kMap: return parse_map(*node, type);
      default: return parse_cells(source_.cells(node->cells), node->key, {type}, source_.rules, on_bad_cell_);
    }
  }

 private:
  /// The array of a node that has bad cells, which nobody will read.
  static ArrayPtr placeholder(const JsonNode& node, const TypePtr& type) { return null_array(type, node.cells.size()); }

  void refuse(Cell cell, const JsonNode& node, const Type& type) const {
    on_bad_cell_(cell, [&] { fail_unreadable(source_.text.substr(cell.begin, cell.size), node.key, type); });
  }

  /// Tells of the values that do not start with `bracket`, and returns whether all do.
  bool check_kind(const JsonNode& node, const Type& type, char bracket) const {
    if (node.kinds == (bracket == '[' ? kJsonArray : kJsonObject)) return true;
    for (const Cell cell : node.cells) {
      if (!is_json_null(cell) && !opens_with(cell, bracket)) refuse(cell, node, type);
    }
    return false;
  }

  bool opens_with(Cell cell, char bracket) const {
    return cell.size > 0 && source_.text[cell.begin] == bracket && !source_.cells({}).is_quoted(cell);
  }

  ArrayPtr parse_struct(const JsonNode& node, const TypePtr& type) const {
    check_kind(node, *type, '{');
    for (const auto& field : node.fields) {
      if (node.given == nullptr || field->given != nullptr) continue;
      for (const Cell cell : field->cells) {
        if (is_json_null(cell)) continue;
        on_bad_cell_(cell, [&] {
          fail(ErrorCode::kInvalidArgument, "column \"{}\" has the key \"{:.60}\", which {} lacks", node.key,
               field->key, type->to_string());
        });
      }
    }
    std::vector<ArrayPtr> fields;
    for (const Field& field : type->fields) {
      const JsonNode* values = node.find_field(field.name);
      fields.push_back(values == nullptr ? placeholder(node, field.type)
                                         : spread_field(parse(values, field.type), *values, node.cells.size()));
    }
    return json_struct_array(node, type, std::move(fields));
  }

  ArrayPtr parse_list(const JsonNode& node, const TypePtr& type) const {
    const ArrayPtr elements = parse(node.element.get(), type->element().type);
    return check_kind(node, *type, '[') ? json_list_array(node, type, elements) : placeholder(node, type);
  }

  ArrayPtr parse_fixed_list(const JsonNode& node, const TypePtr& type) const {
    const ArrayPtr elements = parse(node.element.get(), type->element().type);
    bool is_sound = check_kind(node, *type, '[');
    Vector<uint32_t> rows;
    for (uint32_t row = 0, begin = 0; row < node.cells.size(); ++row) {
      if (!opens_with(node.cells[row], '[')) continue;
      const uint32_t end = node.element_ends[rows.size()];
      rows.push_back(row);
      if (end - std::exchange(begin, end) == type->fixed_size) continue;
      refuse(node.cells[row], node, *type);
      is_sound = false;
    }
    if (!is_sound) return placeholder(node, type);
    const ArrayPtr lists = fixed_list_array(type, rows.size(), elements);
    return spread(lists, Selection::from_offsets(0, std::move(rows)), node.cells.size());
  }

  /// A map is an object, or an array of objects with a "key" and a "value", as it is written if its keys are no text.
  ArrayPtr parse_map(const JsonNode& node, const TypePtr& type) const {
    const TypePtr& entry = type->element().type;
    const bool is_array = node.kinds == kJsonArray;
    std::vector<ArrayPtr> parts;
    if (is_array) {
      const ArrayPtr entries = parse(node.element.get(), nullable_throughout(entry));
      parts = {project(entries, std::array{0U}), project(entries, std::array{1U})};
    } else {
      const ColumnReading keys{nullable_throughout(entry->fields[0].type)};
      if (is_nested(*keys.type) && !check_kind(node, *type, '[')) return placeholder(node, type);
      parts = {parse_cells(source_.cells(node.map_keys), node.key, keys, source_.rules, on_bad_cell_),
               parse(node.map_values.get(), entry->fields[1].type)};
      if (!check_kind(node, *type, '{')) return placeholder(node, type);
    }
    const Vector<uint32_t>& ends = is_array ? node.element_ends : node.entry_ends;
    if (!check_keys(node, *type, *parts[0], ends)) return placeholder(node, type);
    const uint64_t size = parts[0]->size();
    parts[0] = reinterpret(parts[0], entry->fields[0].type);
    return list_of_cells(node, type, ends, struct_array(entry, size, std::move(parts)));
  }

  /// Tells of the maps that have a null key, and returns whether none has.
  bool check_keys(const JsonNode& node, const Type& type, const Array& keys, std::span<const uint32_t> ends) const {
    const Bitmap valid = keys.size() == 0 ? Bitmap() : keys.validity(keys.all_rows());
    if (valid.view().count_set() == valid.size()) return true;
    uint32_t begin = 0;
    const uint32_t* end = ends.data();
    for (const Cell cell : node.cells) {
      if (is_json_null(cell)) continue;
      if (valid.view().slice(begin, *end - begin).count_set() != *end - begin) refuse(cell, node, type);
      begin = *end++;
    }
    return false;
  }

  const JsonSource& source_;
  const OnBadCell& on_bad_cell_;
};

}  // namespace

CellRules json_rules(const std::string& date_format, bool infers_epochs) {
  return {.null_values = std::vector<std::string>(),
          .date_format = date_format,
          .infers_epochs = infers_epochs && is_epoch_format(date_format)};
}

ArrayPtr parse_json_node(const JsonNode& node, const TypePtr& type, const JsonSource& source,
                         const OnBadCell& on_bad_cell) {
  return NodeParser(source, on_bad_cell).parse(&node, type);
}

ArrayPtr spread_field(ArrayPtr values, const JsonNode& field, uint64_t objects) {
  if (field.parents.empty()) return spread(std::move(values), RowRange{0, field.cells.size()}, objects);
  Vector<uint32_t> parents;
  parents.append(field.parents);
  return spread(std::move(values), Selection::from_offsets(0, std::move(parents)), objects);
}

ArrayPtr json_struct_array(const JsonNode& node, const TypePtr& type, std::vector<ArrayPtr> fields) {
  return struct_array(type, node.cells.size(), std::move(fields), validity_of_cells(node.cells));
}

ArrayPtr json_list_array(const JsonNode& node, const TypePtr& type, ArrayPtr elements) {
  return list_of_cells(node, type, node.element_ends, std::move(elements));
}

ArrayPtr parse_json_cells(const Cells& cells, std::string_view name, const TypePtr& type, const CellRules& rules,
                          bool drops_unknown_keys, const OnBadCell& on_bad_cell) {
  // The values are put end to end, each followed by a zero, which no JSON can run on past.
  std::string text;
  std::vector<size_t> starts;
  std::string scratch;
  for (const Cell cell : cells.cells) {
    const std::string_view value = ascii::trim(cells.value(cell, scratch));
    starts.push_back(text.size());
    (text += rules.is_null_as_value(value) ? "null" : value) += '\0';
  }
  starts.push_back(text.size());
  text.append(kSlackBytes, '\0');
  const CellRules inner_rules = json_rules(rules.date_format, false);
  const JsonSource source{{text.data(), starts.back()}, inner_rules};

  JsonParser parser(source.text, drops_unknown_keys);
  const auto add_row = [&](size_t row, JsonNode& node) {
    try {
      return parser.add_value(starts[row], node) + 1 == starts[row + 1];
    } catch (const JsonProblem&) {
      return false;
    }
  };
  // A cell that is no JSON spoils the tree, which is then made again without such cells.
  std::vector<bool> is_broken(cells.size());
  JsonNode node;
  for (bool is_spoilt = true; std::exchange(is_spoilt, false);) {
    node = {.key = std::string(name)};
    give_type(node, *type);
    for (size_t row = 0; row < cells.size(); ++row) {
      if (is_broken[row]) {
        node.cells.push_back({});
      } else if (!add_row(row, node)) {
        is_spoilt = is_broken[row] = true;
        on_bad_cell(cells.cells[row], [&] { fail_unreadable(cells.raw(cells.cells[row]), name, *type); });
      }
    }
  }
  return parse_json_node(node, type, source, [&](Cell cell, const std::function<void()>& refuse) {
    on_bad_cell(cells.cells[std::ranges::upper_bound(starts, cell.begin) - starts.begin() - 1], refuse);
  });
}

}  // namespace tailrace
