find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
set(UNIQ_LIBRARY_VERSIONS "tbb=${TBB_VERSION}" "highway=${hwy_VERSION}" PARENT_SCOPE)

# The public headers alone, for code that leaves it to the program which library to link.
add_library(uniq_api INTERFACE)
target_include_directories(uniq_api INTERFACE include)

# Globbed, so that a new backend is its file and its line in core/backends.def.
file(GLOB host_sources CONFIGURE_DEPENDS core/*.cpp cpu/*.cpp)
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/common/*.cu)
set(UNIQ_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)

# Everything but the device side, which the tests replace with an emulator.
add_library(uniq_host OBJECT ${host_sources})
target_include_directories(uniq_host PUBLIC .)
target_link_libraries(uniq_host PUBLIC uniq_api TBB::tbb hwy::hwy_contrib hwy::hwy)

add_library(uniq STATIC)
add_library(uniq::uniq ALIAS uniq)
target_link_libraries(uniq PUBLIC uniq_api PRIVATE uniq_host)
target_compile_features(uniq_api INTERFACE cxx_std_20)

if(UNIQ_HAVE_CUDA)
  target_sources(uniq PRIVATE ${cuda_sources} cuda/device/runtime.cpp)
  target_include_directories(uniq PRIVATE cuda/device)
  target_compile_options(uniq PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  # Static, so that the program starts on a machine without a driver.
  target_link_libraries(uniq PRIVATE CUDA::cudart_static)
else()
  target_sources(uniq PRIVATE cuda/absent/runtime.cpp)
endif()
