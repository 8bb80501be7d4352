spillway_add_layer(spillway_io
  block_codec.cc
  byte_buffer.cc
  directory_sink.cc
  error.cc
  file.cc
  file_sink.cc
  file_source.cc
  file_split.cc
  framing.cc
  input_file.cc
  listing.cc
  mapping.cc
  pages.cc
  printable.cc
  run_index.cc
  run_reader.cc
  run_writer.cc
  scratch_file.cc
  sorted_run.cc
  spill_files.cc
  split.cc
  stream_cutter.cc
  system_calls.cc
)
target_link_libraries(spillway_io PUBLIC spillway_kernels
                      PRIVATE fmt::fmt PkgConfig::spillway_codecs)
