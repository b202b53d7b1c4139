# The library, with the CUDA backends' own source compiled as C++ over the host emulator.
file(GLOB emulator_sources CONFIGURE_DEPENDS emulator/*.cpp)
set_source_files_properties(${UNIQ_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
# Thrust includes CUDA's real types, which cannot share a file with the test double's.
set_source_files_properties(../cuda/thrust_sort.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(UNIQ_SANITIZE)  # As for thrust_tbb.
  set_source_files_properties(../cuda/thrust_sort.cu PROPERTIES COMPILE_OPTIONS -fno-sanitize=null)
endif()
add_library(uniq_emulated STATIC ${emulator_sources} ${UNIQ_CUDA_SOURCES})
target_include_directories(uniq_emulated PUBLIC emulator ..)
target_link_libraries(uniq_emulated PUBLIC uniq_api PRIVATE uniq_host uniq_host_thrust)

find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
add_library(uniq_test_support STATIC support.cpp)
target_include_directories(uniq_test_support PUBLIC .)
target_link_libraries(uniq_test_support PUBLIC uniq_emulated uniqbench_oracle GTest::gmock TBB::tbb PRIVATE uniq_peers)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(uniq_tests ${test_sources} allocations.cpp)
target_link_libraries(uniq_tests PRIVATE uniq_test_support GTest::gmock_main rapidcheck hwy::hwy)
# For allocations.cpp: two of C's, three forms of operator new, and that of TBB's containers.
foreach(symbol IN ITEMS malloc posix_memalign _Znwm _Znam _ZnwmSt11align_val_t _ZN3tbb6detail2r115allocate_memoryEm)
  target_link_options(uniq_tests PRIVATE LINKER:--wrap=${symbol})
endforeach()
compile_as_one_file(uniq_tests)
gtest_discover_tests(uniq_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)

if(NOT CMAKE_UNITY_BUILD)  # A mutant replaces one file of the library.
  add_subdirectory(mutants)
endif()
