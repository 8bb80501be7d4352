set(include_dirs $<TARGET_PROPERTY:spillway,INTERFACE_INCLUDE_DIRECTORIES>)
add_test(NAME compile_errors.EachMistakeSaysWhatIsWanted
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_CXX_COMPILER} -std=c++23
                 "-I$<JOIN:${include_dirs},;-I>"
         COMMAND_EXPAND_LISTS)
