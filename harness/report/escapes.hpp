// Escapes users' text for other formats. Each result is printable and on one line.
#pragma once

#include <string>
#include <string_view>

namespace uniqbench {

/// For a paragraph or a table's cell, as GitHub reads them.
std::string markdown_text(std::string_view text);

/// For an element or an attribute in double quotes.
std::string xml_text(std::string_view text);

/// A field that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_field(std::string_view text);

}  // namespace uniqbench
