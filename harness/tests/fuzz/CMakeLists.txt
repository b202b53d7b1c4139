add_library(uniqbench_fuzz_targets STATIC targets.cpp)
target_include_directories(uniqbench_fuzz_targets PUBLIC .)
target_link_libraries(uniqbench_fuzz_targets PUBLIC uniqbench_engine uniqbench_report)

if(UNIQ_SANITIZE MATCHES "fuzzer")
  add_executable(uniqbench_fuzz main.cpp)
  target_link_libraries(uniqbench_fuzz PRIVATE uniqbench_fuzz_targets uniqbench_gpu)
  target_link_options(uniqbench_fuzz PRIVATE -fsanitize=fuzzer)
endif()
