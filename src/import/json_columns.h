// Turning the cells of a tree of JSON into arrays.
#pragma once

#include "import/column_parser.h"
#include "import/json_tree.h"

namespace tailrace {

/// What holds for all the cells of a tree.
struct JsonSource {
  std::string_view text;
  const CellRules& rules;

  Cells cells(std::span<const Cell> of) const { return {{text, &json_quoting()}, of}; }
};

/// The rules of JSON, which has its own spelling of null and of numbers.
CellRules json_rules(const std::string& date_format, bool infers_epochs);

/// A row for each of the node's cells, as `type`: that which the node was given, or one that was found for it.
ArrayPtr parse_json_node(const JsonNode& node, const TypePtr& type, const JsonSource& source,
                         const OnBadCell& on_bad_cell);

/// Puts the values of a field in the places of their objects, of which there are `objects`.
ArrayPtr spread_field(ArrayPtr values, const JsonNode& field, uint64_t objects);

/// A struct or a list for each of the node's cells, from arrays of what lies in them.
ArrayPtr json_struct_array(const JsonNode& node, const TypePtr& type, std::vector<ArrayPtr> fields);
ArrayPtr json_list_array(const JsonNode& node, const TypePtr& type, ArrayPtr elements);

/// For cells of CSV that each hold an array or an object.
ArrayPtr parse_json_cells(const Cells& cells, std::string_view name, const TypePtr& type, const CellRules& rules,
                          bool drops_unknown_keys, const OnBadCell& on_bad_cell);

}  // namespace tailrace
