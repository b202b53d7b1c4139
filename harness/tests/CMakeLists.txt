add_subdirectory(fuzz)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(harness_tests ${test_sources})
target_link_libraries(harness_tests PRIVATE uniqbench_fuzz_targets uniqbench_verify uniqbench_explain uniqbench_gpu GTest::gmock_main)
compile_as_one_file(harness_tests)
# The tests spend their time in the code that they test, so their own is not worth optimising fully.
target_compile_options(harness_tests PRIVATE -O1)
skip_optimising_under_sanitizers(harness_tests)
gtest_discover_tests(harness_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

# The program with faulty backends, and with the CUDA backends on the host emulator.
add_executable(uniqbench_planted planted.cpp ../worker/gpu/cuda.cpp)
# The library is linked whole, since the linker meets it before the parts of the harness that call it.
target_link_libraries(uniqbench_planted PRIVATE uniqbench_cli $<LINK_LIBRARY:WHOLE_ARCHIVE,uniq_emulated>)
link_program_data(${CMAKE_CURRENT_BINARY_DIR})

# The program with a slowdown in one cell, for scripts/calibrate.
set(backend_run _ZNK4uniq7Backend3runERKNS_9InputViewERKNS_7OptionsERKNS_11OutputViewsERNS_9WorkspaceENS_6StreamE)
add_executable(uniqbench_slowed ../cli/main.cpp slowed.cpp)
target_link_libraries(uniqbench_slowed PRIVATE uniqbench_cli uniqbench_gpu uniq_peers)
target_compile_definitions(uniqbench_slowed PRIVATE BACKEND_RUN="${backend_run}")
target_link_options(uniqbench_slowed PRIVATE LINKER:--wrap=${backend_run})

# The tests that use the programs as a user would.
find_program(UNIQ_PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
if(UNIQ_SANITIZE)
  # These spend their time in scripts, Python or a browser, or on code that the others reach too.
  list(FILTER scripts EXCLUDE REGEX "/test_(build_checks|explain|figures|guides|pages|gpu_check|peers|regress|versus|kills|released)\\.py$")
endif()
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND ${UNIQ_PYTEST} -q -rfEs -p no:cacheprovider ${script})
  # These tests are the longest. They start first, so that no core is idle while the last one ends.
  set_property(TEST ${name} PROPERTY COST 100)
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    UNIQBENCH=$<TARGET_FILE:uniqbench>
    UNIQBENCH_PLANTED=$<TARGET_FILE:uniqbench_planted>
    UNIQBENCH_SANITIZE=${UNIQ_SANITIZE}
    UNIQBENCH_PYTHON=
    UNIQBENCH_TEST_PYTHON=$<$<BOOL:${UNIQ_PYTHON}>:${Python_EXECUTABLE}>
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
  # These start thousands of workers, and a search for leaks would slow each one. The library's own
  # tests search for leaks in the backends, and the other scripts for leaks in the program.
  if(name MATCHES "^test_(ab|faults|recommend|run|shapes|shards)$")
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
  endif()
endforeach()
