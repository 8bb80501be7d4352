spillway_add_tool_library(spillway_tool_common command_menu.cc programs.cc rows_text.cc
                          tool_command.cc)
