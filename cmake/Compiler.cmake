# The language level, warnings and sanitizers of everything in this project. There is no
# -march flag: the program runs on any machine of its architecture.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${UNIQ_WERROR})

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wno-sign-conversion>")

# g++ 12 wrongly warns of overlapping memory in every `"text" + std::string`.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()

# Clang reports what libstdc++ 12's own stable_sort calls. g++ still reports our own uses.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)

# A loop's place in its cache line would otherwise follow from all the code that is linked before
# it, and an unrelated change could move a small call's time by 7%.
if(NOT UNIQ_SANITIZE)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-falign-functions=64>)
endif()

if(UNIQ_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${UNIQ_SANITIZE};-fno-sanitize-recover=all>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-omit-frame-pointer;-D_GLIBCXX_ASSERTIONS>")
  add_link_options(-fsanitize=${UNIQ_SANITIZE})
  if(UNIQ_SANITIZE MATCHES "thread")
    add_compile_definitions(UNIQ_THREAD_SANITIZER)
  elseif(UNIQ_SANITIZE MATCHES "address")
    add_compile_definitions(UNIQ_ADDRESS_SANITIZER)
  endif()
endif()

# Lets the program and a shared object, such as the Python module, link the same compiled code.
# Without -fno-semantic-interposition, calls between the target's functions could not be inlined.
function(make_position_independent)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  endforeach()
endfunction()

# Makes a unity build of a target whose files all instantiate the same templates of JSON, fmt or
# GoogleTest. -DCMAKE_UNITY_BUILD=OFF turns it off, for quicker builds after a small edit.
function(compile_as_one_file target)
  if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # g++ takes the included sources for headers.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# Optimising instrumented code doubles its compile time, which does not pay for code that the tests
# spend little time in. A fuzzer runs for long enough to want it.
function(skip_optimising_under_sanitizers target)
  if(UNIQ_SANITIZE AND NOT UNIQ_SANITIZE MATCHES "fuzzer")
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

find_program(UNIQ_CCACHE ccache)
if(UNIQ_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache hashes paths relative to the checkout, so that another clone finds the same objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${UNIQ_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
