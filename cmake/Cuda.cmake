# Sets UNIQ_HAVE_CUDA, and enables the language if so. Sets UNIQ_THRUST_DIR if there is a toolkit.
set(UNIQ_HAVE_CUDA OFF)

# nvcc is searched for at every configure until it is found, so that a toolkit installed later is picked up.
if(CMAKE_CUDA_COMPILER)
  set(UNIQ_NVCC ${CMAKE_CUDA_COMPILER})
elseif(DEFINED ENV{CUDACXX})
  set(UNIQ_NVCC $ENV{CUDACXX})
else()
  find_program(UNIQ_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
               PATH_SUFFIXES bin)
endif()

set(problem "nvcc was not found")
if(UNIQ_NVCC)
  execute_process(COMMAND ${UNIQ_NVCC} --version OUTPUT_VARIABLE nvcc_says)
  # Debian 12's own toolkit is 11.8, which has no C++20.
  if(nvcc_says MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12)
    set(problem "")
  else()
    set(problem "${UNIQ_NVCC} is older than CUDA 12")
  endif()
endif()

# The toolkit's own Thrust, which also runs on a CPU. Debian's copy is too old.
if(NOT problem)
  file(REAL_PATH ${UNIQ_NVCC} nvcc_file)
  get_filename_component(toolkit ${nvcc_file}/../.. ABSOLUTE)
  find_path(UNIQ_THRUST_DIR thrust/version.h NO_DEFAULT_PATH PATH_SUFFIXES include/cccl include
            PATHS ${toolkit} ${toolkit}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
endif()

if(NOT UNIQ_CUDA)
  message(STATUS "CUDA backends: left out, as UNIQ_CUDA is OFF. Building for the CPU only.")
  return()
endif()

if(problem AND UNIQ_CUDA STREQUAL "AUTO")
  message(STATUS "CUDA backends: left out, as ${problem}. Building for the CPU only.")
  return()
elseif(problem)
  message(FATAL_ERROR "UNIQ_CUDA is ON, but ${problem}.")
endif()

# One architecture keeps the build short: the first card's, or 8.0, whose PTX later cards compile.
# The kernels need 7.0. A card that is too old for them or for this nvcc is listed as unavailable.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards ERROR_QUIET)
  execute_process(COMMAND ${UNIQ_NVCC} --list-gpu-arch OUTPUT_VARIABLE known)
  set(CMAKE_CUDA_ARCHITECTURES 80)
  if(cards MATCHES "^([0-9]+)\\.([0-9])")
    set(card ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    if(card GREATER_EQUAL 70 AND known MATCHES "compute_${card}(\n|$)")
      set(CMAKE_CUDA_ARCHITECTURES ${card})
    endif()
  endif()
endif()

set(CMAKE_CUDA_COMPILER ${UNIQ_NVCC})
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)

# The oldest architecture that is compiled. A word such as `native` has no number, and counts as 70.
string(REGEX MATCHALL "[0-9]+" numbers "${CMAKE_CUDA_ARCHITECTURES}")
list(SORT numbers COMPARE NATURAL)
list(APPEND numbers 70)
list(GET numbers 0 UNIQ_LEAST_ARCHITECTURE)

set(UNIQ_HAVE_CUDA ON)
message(STATUS "CUDA backends: nvcc ${CMAKE_CUDA_COMPILER_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
