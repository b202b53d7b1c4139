# A second package, whose GPU is the host emulator.
add_package(uniq_python_emulated emulator.cpp)
target_compile_definitions(uniq_python_emulated PRIVATE UNIQ_HAVE_CUDA_RUNTIME)
target_link_libraries(uniq_python_emulated PRIVATE uniq_emulated)

# test_process.py preloads it.
find_package(TBB REQUIRED)
add_library(tbb_neighbour MODULE doubles/tbb_neighbour.cpp)
target_link_libraries(tbb_neighbour PRIVATE TBB::tbb ${CMAKE_DL_LIBS})

set(UNIQ_TORCH2_PYTHON "" CACHE FILEPATH "A Python of the same version with PyTorch 2, pytest and Hypothesis")

# Python looks in the current folder first, and this one holds the emulated package. The tests
# therefore run with -P, and in another folder for the sake of the Pythons that they start.
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
file(MAKE_DIRECTORY ${work})

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ python_ name ${name})
  set(path ${PROJECT_BINARY_DIR}/python)
  if(name STREQUAL "python_cuda_on_the_host")
    set(path ${CMAKE_CURRENT_BINARY_DIR}:${CMAKE_CURRENT_SOURCE_DIR}/doubles)
  endif()
  set(python ${Python_EXECUTABLE})
  if(name MATCHES "^python_torch_(operators|job)$" AND UNIQ_TORCH2_PYTHON)
    set(python ${UNIQ_TORCH2_PYTHON})
  endif()
  add_test(NAME ${name} COMMAND ${python} -P -m pytest -q -rfEs -p no:cacheprovider ${script}
           WORKING_DIRECTORY ${work})
  set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 5) # The whole file was skipped.
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    PYTHONPATH=${path} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 UNIQBENCH_PYTHON=
    TBB_NEIGHBOUR=$<TARGET_FILE:tbb_neighbour> TORCH2_PYTHON=${UNIQ_TORCH2_PYTHON})
endforeach()
