# Each mutant is a backend built from a copy of its source with one planted bug. Its test passes
# only if the checks catch that bug.
set(library ${PROJECT_SOURCE_DIR}/algorithms)
add_library(uniq_mutant_hunt OBJECT hunt.cpp)
target_link_libraries(uniq_mutant_hunt PUBLIC uniq_test_support)

# The bug goes in `file`, and the test must print `caught`. Further arguments are the hunt's.
function(add_mutant_of backend file name right wrong caught)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library}/${file})
  file(READ ${library}/${file} original)
  string(REPLACE "${right}" "${wrong}" mutated "${original}")
  if(mutated STREQUAL original)
    message(FATAL_ERROR "The mutant ${name} no longer finds its place in ${file}.")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(CONFIGURE OUTPUT ${folder}/${file} CONTENT "@mutated@" @ONLY)
  file(CONFIGURE OUTPUT ${folder}/mutant.cpp CONTENT "#include \"${backend}\"\n")
  # The linker takes this backend, and never looks for the library's.
  add_executable(mutant_${name} ${folder}/mutant.cpp)
  target_include_directories(mutant_${name} BEFORE PRIVATE ${folder})
  target_compile_options(mutant_${name} PRIVATE -O1 -w)
  target_link_libraries(mutant_${name} PRIVATE uniq_mutant_hunt)
  add_test(NAME Concurrency.MutantIsCaught/${name} COMMAND mutant_${name} ${ARGN})
  set_tests_properties(Concurrency.MutantIsCaught/${name} PROPERTIES PASS_REGULAR_EXPRESSION ${caught}
                       ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endfunction()

# A bug in one of the headers of gpu_hash.
function(add_mutant header name right wrong caught)
  add_mutant_of(cuda/table/gpu_hash.cu cuda/table/${header} ${name} "${right}" "${wrong}" "${caught}")
endfunction()

if(UNIQ_SANITIZE MATCHES "thread")
  set(race "ThreadSanitizer: data race")
  # Fibers switch only at atomics and barriers, so they cannot see this one.
  add_mutant(hash_table.hpp plain_count "atomic_add(&count, other.count)" "count += other.count" ${race})
  # On x86 this one gives right answers.
  add_mutant_of(cpu/partition/partitioned_hash.cpp cpu/partition/partitioned_hash.cpp unpublished_ranks
                memory_order_release memory_order_relaxed ${race} partitioned_hash)
  add_dependencies(uniq_thread_tests mutant_plain_count mutant_unpublished_ranks)
elseif(NOT UNIQ_SANITIZE)
  set(caught "caught by [1-9]")
  add_mutant(hash_table.hpp store_for_cas "seen = atomic_cas(&slots[at].key, Word{empty}, key)"
             "(emulator::yield(), slots[at].key = key)" ${caught})
  add_mutant(hash_table.hpp store_for_min "lower_to<Where>(&first, other.first)"
             "if (other.first < atomic_load(&first)) (emulator::yield(), first = other.first)" ${caught})
  add_mutant(aggregate.hpp no_barrier_after_clear "barrier();  // The table is clear." "" ${caught})
  add_mutant(aggregate.hpp no_barrier_before_flush "barrier();  // The block's keys are all in." "" ${caught})
  add_mutant(aggregate.hpp lanes_past_the_end "equal &= ballot(inside)" "" ${caught})
  add_mutant(aggregate.hpp silent_overflow "if (refused) atomic_or(overflowed, 1)" "" ${caught})
endif()
