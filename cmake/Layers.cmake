# Keeps the dependencies between folders in one direction.
#
#   enforce_layers(NAME BEFORE target FOLDERS top ... bottom)
#
# adds the target NAME, which is built before `target`. It fails if a source in one of the folders
# includes a header from a folder earlier in the list, or from a folder that is not in the list.
# The folders are relative to the current source directory, as the project's own includes are.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(enforce_layers name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" BEFORE FOLDERS)
    add_custom_target(${name}
      COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFOLDERS=${arg_FOLDERS}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Checking the direction of includes"
      VERBATIM)
    add_dependencies(${arg_BEFORE} ${name})
  endfunction()
  return()
endif()

cmake_minimum_required(VERSION 3.25)
set(allowed ${FOLDERS} uniq)  # The library's public headers are open to every folder.
foreach(folder IN LISTS FOLDERS)
  set(sources *.cpp *.hpp *.cu *.h *.def)
  list(TRANSFORM sources PREPEND ${ROOT}/${folder}/)
  file(GLOB_RECURSE sources ${sources})
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes REGEX "^#include \"[^\"]+/")
    foreach(include IN LISTS includes)
      string(REGEX MATCH "\"(([^/]+)/[^\"]*)\"" _ "${include}")
      if(NOT CMAKE_MATCH_2 IN_LIST allowed)
        message(SEND_ERROR "${source} includes ${CMAKE_MATCH_1}, which is not in a folder below ${folder}.")
      endif()
    endforeach()
  endforeach()
  list(POP_FRONT allowed)
endforeach()
