spillway_add_tool_library(spillway_workflow
  workflow_command.cc
)
target_link_libraries(spillway_workflow PUBLIC spillway_history PRIVATE pugixml::pugixml)
