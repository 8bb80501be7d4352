#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "batch.h"
#include "ledger.h"
#include "recipe.h"
#include "row_cutter.h"

namespace spillway::records {

using VisitRows = std::function<void(const Rows&)>;

// One thread's way from blocks to rows: cut, parse, run the stages, account.
class Scanner {
 public:
  Scanner(const Recipe& recipe, Ledger& ledger);

  // `visit` is never given an empty batch.
  void Scan(const Block& block, const VisitRows& visit);

  const Parser& parser() const { return *parser_; }
  bool has_parsed_any() const { return has_parsed_any_; }

 private:
  struct BlockState;

  void ScanChunk(const Chunk& chunk, BlockState& state);
  std::size_t FillBatch(const Chunk& chunk, std::size_t first_row, BlockState& state);
  void RunBatch(const Chunk& chunk, BlockState& state);
  void NoteRejections(BlockState& state);
  void FlushRejects(BlockState& state);

  Ledger& ledger_;
  RowCutter cutter_;
  std::unique_ptr<Parser> parser_;
  std::vector<Stage> stages_;
  Batch batch_;
  ByteBuffer rejects_;
  bool has_parsed_any_ = false;
};

}  // namespace spillway::records
