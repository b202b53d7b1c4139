# The Python package. A build leaves it importable from this folder's place in the build tree.
# cmake/Wheel.cmake says what goes into a wheel.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python_FOUND)
  message(FATAL_ERROR "The module needs Python 3.11 or later with NumPy 2, and Python's headers: "
                      "on Debian, the package python3-dev.")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_build_library(nanobind-static AS_SYSINCLUDE)
target_compile_options(nanobind-static PRIVATE -w)
# nanobind ships this file, which includes its other sources and compiles faster than they do apart.
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF SOURCES ${NB_DIR}/src/nb_combined.cpp)

# The bindings that the real module shares with the one whose GPU is the emulator.
file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
list(FILTER sources EXCLUDE REGEX "/current_gpu\\.cpp$")
add_library(uniq_bindings OBJECT ${sources})
target_link_libraries(uniq_bindings PUBLIC uniq_api nanobind-static)
# These headers come first, since Debian puts the headers of its NumPy 1 among Python's own.
target_include_directories(uniq_bindings SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_compile_definitions(uniq_bindings PRIVATE UNIQ_VERSION="${PROJECT_VERSION}")
set_target_properties(uniq_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
compile_as_one_file(uniq_bindings)
set_source_files_properties(bindings/numpy_api.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Lays out the package in the current build folder, around a module with the given extra sources.
function(add_package target)
  set(package ${CMAKE_CURRENT_BINARY_DIR}/uniqbench)
  nanobind_add_module(${target} NB_SUPPRESS_WARNINGS ${PROJECT_SOURCE_DIR}/python/bindings/current_gpu.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE uniq_bindings)
  # Our copy of the CUDA runtime must not stand in for PyTorch's, nor theirs for ours.
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

  file(MAKE_DIRECTORY ${package}/bin)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/uniqbench/*.*)
  foreach(file IN LISTS files ITEMS ${PROJECT_SOURCE_DIR}/python/uniqbench/_reports)
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/algorithms/include ${package}/include SYMBOLIC)
  file(RELATIVE_PATH program ${package}/bin ${PROJECT_BINARY_DIR}/uniqbench)
  file(CREATE_LINK ${program} ${package}/bin/uniqbench SYMBOLIC)
endfunction()

add_package(uniq_python)
target_link_libraries(uniq_python PRIVATE uniq)
if(UNIQ_HAVE_CUDA)
  target_compile_definitions(uniq_python PRIVATE UNIQ_HAVE_CUDA_RUNTIME)
  target_link_libraries(uniq_python PRIVATE CUDA::cudart_static)
endif()

if(UNIQ_TESTS)
  add_subdirectory(tests)
endif()
