# Run with -P at each build, so that the commit is never stale. SETTINGS holds what was known at
# configure time. The output is touched only when it changes.
include(${SETTINGS})

set(COMMIT "")
set(DIRTY false)
# Without this test, a copy inside another repository would report that one's commit.
if(EXISTS ${SOURCE_DIR}/.git)
  execute_process(COMMAND git rev-parse --verify --quiet HEAD WORKING_DIRECTORY ${SOURCE_DIR}
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks status --porcelain -- algorithms harness cmake CMakeLists.txt
                  WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE changes ERROR_QUIET)
  if(changes)
    set(DIRTY true)
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/GpuSources.cmake)

configure_file(${SOURCE_DIR}/harness/store/build_info.cpp.in ${OUTPUT} @ONLY)
