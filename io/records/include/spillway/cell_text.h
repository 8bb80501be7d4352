// Writes any bytes as one cell of output. The readers of records.h give the same bytes back.
#pragma once

#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway {

// Tab, LF and CR become \x09, \x0a and \x0d. A backslash becomes \x5c only where it would begin one
// of those four, and a cell that looks quoted, or begins with NUL or a byte-order mark, is quoted.
void AppendTsvCell(ByteBuffer& out, std::string_view text);

// With `guards_formulas`, text that a spreadsheet would run gets a ' before it, which a reader
// then sees. Numbers are never altered.
void AppendCsvCell(ByteBuffer& out, std::string_view text, bool guards_formulas = true);

// Bytes that are not UTF-8 become \udc80 to \udcff.
void AppendJsonString(ByteBuffer& out, std::string_view text);

// For a terminal, with control characters as \xNN. This one is not meant to be read back.
void AppendPrintable(ByteBuffer& out, std::string_view text);

}  // namespace spillway
