# Each mutant is gpu_hash built from a copy of its kernel's source with one planted bug. Its test
# passes only if the checks catch that bug.
set(kernel ${PROJECT_SOURCE_DIR}/algorithms/cuda/common/tally.hpp)
set(backend ${PROJECT_SOURCE_DIR}/algorithms/cuda/gpu_hash.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel})
set_source_files_properties(${backend} PROPERTIES LANGUAGE CXX)
file(READ ${kernel} original)

add_library(uniq_mutant_hunt OBJECT hunt.cpp)
target_link_libraries(uniq_mutant_hunt PUBLIC uniq_test_support)

function(add_mutant name right wrong caught)
  string(REPLACE "${right}" "${wrong}" mutated "${original}")
  if(mutated STREQUAL original)
    message(FATAL_ERROR "The mutant ${name} no longer finds its place in ${kernel}.")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(CONFIGURE OUTPUT ${folder}/cuda/common/tally.hpp CONTENT "@mutated@" @ONLY)
  # The linker takes this gpu_hash, and never looks for the library's.
  add_executable(mutant_${name} ${backend})
  target_include_directories(mutant_${name} BEFORE PRIVATE ${folder})
  target_compile_options(mutant_${name} PRIVATE -O1 -w)
  target_link_libraries(mutant_${name} PRIVATE uniq_mutant_hunt)
  add_test(NAME Concurrency.MutantIsCaught/${name} COMMAND mutant_${name})
  set_tests_properties(Concurrency.MutantIsCaught/${name} PROPERTIES PASS_REGULAR_EXPRESSION ${caught}
                       ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endfunction()

if(UNIQ_SANITIZE MATCHES "thread")
  # Fibers switch only at atomics and barriers, so they cannot see this one.
  add_mutant(plain_count "atomic_add(&count, other.count)" "count += other.count" "ThreadSanitizer: data race")
elseif(NOT UNIQ_SANITIZE)
  set(caught "caught by [1-9]")
  add_mutant(store_for_cas "seen = atomic_cas(&slots[at].key, Word{empty}, key)"
             "(emulator::yield(), slots[at].key = key)" ${caught})
  add_mutant(store_for_min "lower_to<Where>(&first, other.first)"
             "if (other.first < atomic_load(&first)) (emulator::yield(), first = other.first)" ${caught})
  add_mutant(no_barrier_after_clear "barrier();  // The table is clear." "" ${caught})
  add_mutant(no_barrier_before_flush "barrier();  // The block's keys are all in." "" ${caught})
  add_mutant(lanes_past_the_end "equal &= ballot(inside)" "" ${caught})
  add_mutant(silent_overflow "if (refused) atomic_or(overflowed, 1)" "" ${caught})
endif()
