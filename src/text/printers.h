// The printers of each type. Every field is in printed_form().
#pragma once

#include "text/printer.h"

namespace tailrace::text {

/// The form in which to decode a field for its printer.
Field printed_form(const Field& field);

/// For any type but an unsupported one, which is kUnsupported. Cube's dialect takes only the types that Cube takes.
PrinterPtr make_printer(const Field& field, const Style& style);

// Its parts. All but the last leave the quoting of CSV to csv_field_printer().

PrinterPtr number_printer(const Field& field, const Style& style);    // Integers, floats and decimals.
PrinterPtr temporal_printer(const Field& field, const Style& style);  // Dates, times, durations and intervals.
PrinterPtr binary_printer(const Field& field, const Style& style);
PrinterPtr nested_printer(const Field& field, const Style& style);  // Lists, maps and structs.
PrinterPtr variant_printer(const Style& style);
PrinterPtr string_printer(const Style& style);

/// Quotes the cells of `bare` where CSV needs that.
PrinterPtr csv_field_printer(PrinterPtr bare, const Style& style);

}  // namespace tailrace::text
