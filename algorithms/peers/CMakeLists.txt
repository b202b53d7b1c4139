find_package(TBB REQUIRED)

# Objects, so that the program decides which build of the library they are linked with.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(uniq_peers OBJECT ${sources} ../dispatch/with_peers.cpp)
target_include_directories(uniq_peers PUBLIC include PRIVATE ..)
target_link_libraries(uniq_peers PUBLIC uniq_api PRIVATE TBB::tbb)

find_package(absl QUIET CONFIG)
if(absl_FOUND)
  target_compile_definitions(uniq_peers PRIVATE UNIQ_HAVE_ABSEIL)
  target_link_libraries(uniq_peers PRIVATE absl::flat_hash_map)
  list(APPEND UNIQ_LIBRARY_VERSIONS "abseil=${absl_VERSION}")
endif()

find_package(Boost 1.81 QUIET CONFIG)
if(Boost_FOUND)
  target_compile_definitions(uniq_peers PRIVATE UNIQ_HAVE_BOOST)
  target_link_libraries(uniq_peers PRIVATE Boost::headers)
  list(APPEND UNIQ_LIBRARY_VERSIONS "boost=${Boost_VERSION}")
endif()

set(UNIQ_LIBRARY_VERSIONS ${UNIQ_LIBRARY_VERSIONS} PARENT_SCOPE)
