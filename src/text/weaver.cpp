#include "text/weaver.h"

#include <array>

namespace tailrace::text {

Weaver::Weaver(std::span<const std::string> fixed) : strands_(fixed.size() - 1) {
  size_t bytes = 0;
  for (const std::string& text : fixed) bytes += text.size() + 2;
  char* out = fixed_.extend(bytes);
  gaps_.reserve(fixed.size());
  for (const std::string& text : fixed) {
    gaps_.push_back({out + 1, text.size()});
    out = std::ranges::copy(text, out + 1).out + 1;
  }
}

Cell Weaver::Gap::with_brackets() const {
  text[-1] = close_before;
  text[size] = open_after;
  const size_t before = close_before != 0;
  return {text - before, before + size + (open_after != 0)};
}

void Weaver::set(size_t position, const Cells& cells) {
  strands_[position] = cells.strand();
  gaps_[position].open_after = cells.brackets.open;
  gaps_[position + 1].close_before = cells.brackets.close;
  cell_bytes_ += cells.bytes;
}

void Weaver::append_rows(uint64_t count, Vector<char>& out, Cell* rows) {
  for (size_t i = 0; i < strands_.size(); ++i) strands_[i].before = gaps_[i].with_brackets();
  char* room = out.room_for(std::exchange(cell_bytes_, 0) + count * fixed_.size());
  out.resize(kernels::weave(strands_, gaps_.back().with_brackets(), count, room, rows) - out.data());
}

JoinedCells::JoinedCells(const std::string& separator) : weaver_(std::array{separator, std::string()}) {}

void JoinedCells::print(Printer& printer, const Column& column, RowRange rows) {
  reuse(text_, 0);
  uint64_t* start = reuse(starts_, rows.size() + 1);
  for_each_block(rows, [&](RowRange block) {
    Cell woven[kBlockCells];
    weaver_.set(0, printer.print(column, block));
    weaver_.append_rows(block.size(), text_, woven);
    for (uint64_t i = 0; i < block.size(); ++i) *start++ = woven[i].data - text_.data();
  });
  *start = text_.size();
}

}  // namespace tailrace::text
