# A project that uses the library, for scripts/dev/install-check. It takes an installed one, or with
# UNIQ_SOURCE a checkout.
cmake_minimum_required(VERSION 3.25)
project(downstream LANGUAGES CXX)

if(UNIQ_SOURCE)
  add_subdirectory(${UNIQ_SOURCE} uniq)
else()
  find_package(uniq 1.0 REQUIRED)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)
enable_testing()

file(GLOB programs ../../../harness/tests/released/*/program.cpp)
foreach(program IN LISTS programs)
  get_filename_component(release ${program} DIRECTORY)
  get_filename_component(number ${release} NAME)
  add_executable(program_${number} ${program})
  target_link_libraries(program_${number} PRIVATE uniq::uniq)
  add_test(NAME program_${number} COMMAND program_${number} ${release}/rule.policy)
endforeach()

if(NOT UNIQ_SOURCE)
  # Each header alone. They go into a shared object with the whole library, which shows that it can.
  get_target_property(folder uniq::uniq INTERFACE_INCLUDE_DIRECTORIES)
  file(GLOB_RECURSE headers RELATIVE ${folder} ${folder}/uniq/*)
  add_library(headers SHARED)
  target_link_libraries(headers PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,uniq::uniq>)
  target_link_options(headers PRIVATE LINKER:--no-undefined)
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
    target_sources(headers PRIVATE ${PROJECT_BINARY_DIR}/${header}.cpp)
  endforeach()
  set_target_properties(headers PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
endif()
