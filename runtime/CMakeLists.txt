spillway_add_layer(spillway_runtime
  adaptive_combiner.cc
  collector.cc
  combined_stream.cc
  counters.cc
  engine.cc
  key_trend.cc
  machine.cc
  map_plan.cc
  map_side.cc
  memory_budget.cc
  merge_passes.cc
  merge_plan.cc
  ordered_writer.cc
  range_sampler.cc
  reduce_side.cc
  region_sorter.cc
  ring.cc
  run_cursor.cc
  run_merger.cc
  run_store.cc
  session.cc
  settings.cc
  slice.cc
  sources.cc
  spool.cc
  task_attempt.cc
  task_graph.cc
  task_output.cc
  template_helpers.cc
)
target_link_libraries(spillway_runtime PUBLIC spillway_io PRIVATE TBB::tbb fmt::fmt)

if(SPILLWAY_BUILD_MAIN)
  spillway_add_layer(spillway_main
    program/command_line.cc
    program/flag_value.cc
    program/hadoop_configuration.cc
    program/help_text.cc
    program/job_flags.cc
    program/main.cc
    program/progress_display.cc
    program/signal_watcher.cc
    program/stats_json.cc
  )
  target_link_libraries(spillway_main PRIVATE spillway_runtime fmt::fmt pugixml::pugixml
                                              CLI11::CLI11 nlohmann_json::nlohmann_json)
endif()
