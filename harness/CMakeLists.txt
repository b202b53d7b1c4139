find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive zlib)
find_path(RANDOM123_INCLUDE_DIR Random123/threefry.h REQUIRED)

# Each folder is a library that links only those before it in the flow of data. They see the
# public headers of `uniq`, and the program decides which build of it they get.
function(add_part folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|gpu/[a-z]+)\\.cpp$")
  add_library(uniqbench_${folder} STATIC ${sources})
  target_link_libraries(uniqbench_${folder} PUBLIC ${ARGN})
  compile_as_one_file(uniqbench_${folder})
endfunction()

add_part(text uniq_api fmt::fmt PkgConfig::icu)
add_part(os uniqbench_text PkgConfig::xxhash)
add_part(model uniqbench_os nlohmann_json::nlohmann_json)
add_part(oracle uniqbench_model TBB::tbb)
add_part(keyfiles uniqbench_model PkgConfig::archive)
add_part(workload uniqbench_keyfiles TBB::tbb)
add_part(config uniqbench_workload)
add_part(worker uniqbench_workload uniqbench_oracle benchmark::benchmark ${CMAKE_DL_LIBS})
add_part(store uniqbench_model)
add_part(analysis uniqbench_store)
add_part(report uniqbench_analysis uniqbench_workload)
add_part(engine uniqbench_config uniqbench_worker uniqbench_analysis)
add_part(verify uniqbench_engine)
add_part(explain uniqbench_engine)
add_part(regress uniqbench_os)
add_part(unique uniqbench_keyfiles)
add_part(recommend uniqbench_engine uniqbench_report)
add_part(cli uniqbench_recommend uniqbench_unique uniqbench_verify uniqbench_explain
         uniqbench_regress CLI11::CLI11)
enforce_layers(uniqbench_layers BEFORE uniqbench_cli FOLDERS
               cli recommend unique regress explain verify engine report analysis store worker config
               workload keyfiles oracle model os text)

# These parts run no loop over the keys.
foreach(folder IN ITEMS config store analysis report recommend regress cli)
  skip_optimising_under_sanitizers(uniqbench_${folder})
endforeach()

target_include_directories(uniqbench_text PUBLIC .)
target_include_directories(uniqbench_workload SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
# A fused multiply-add rounds differently, and a seed must give the same keys on every machine.
target_compile_options(uniqbench_workload PRIVATE -ffp-contract=off)

# The page's files and Chart.js become strings in the program.
find_file(UNIQ_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3.9, as one minified file")
file(GLOB page_files CONFIGURE_DEPENDS report/page/*.html report/page/*.css report/page/*.js)
foreach(file IN LISTS page_files)
  get_filename_component(name ${file} NAME)
  file(READ ${file} ${name})
endforeach()
file(READ ${UNIQ_CHART_JS} chart.min.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files} ${UNIQ_CHART_JS})
set(page_assets ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
configure_file(report/page/assets.cpp.in ${page_assets} @ONLY)
set_source_files_properties(${page_assets} PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(uniqbench_report PRIVATE ${page_assets})

# The program also decides what stands behind worker/gpu/gpu.hpp.
add_library(uniqbench_gpu OBJECT worker/gpu/$<IF:$<BOOL:${UNIQ_HAVE_CUDA}>,cuda,absent>.cpp)
target_link_libraries(uniqbench_gpu PUBLIC uniqbench_oracle uniq $<$<BOOL:${UNIQ_HAVE_CUDA}>:CUDA::cudart_static>)

# The folders that the program reads. It finds them beside itself, or else where they are installed.
set(UNIQBENCH_DATA_FOLDERS ${PROJECT_SOURCE_DIR}/configs ${CMAKE_CURRENT_SOURCE_DIR}/peers
    ${CMAKE_CURRENT_SOURCE_DIR}/cli/completions ${PROJECT_SOURCE_DIR}/python/uniqbench/_reports)
set(UNIQBENCH_DATA_FOLDERS ${UNIQBENCH_DATA_FOLDERS} PARENT_SCOPE)
file(RELATIVE_PATH installed_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/uniqbench)
target_compile_definitions(uniqbench_os PRIVATE UNIQBENCH_INSTALLED_DATA="${installed_data}")
function(link_program_data beside)
  foreach(folder IN LISTS UNIQBENCH_DATA_FOLDERS)
    get_filename_component(name ${folder} NAME)
    file(CREATE_LINK ${folder} ${beside}/${name} SYMBOLIC)
  endforeach()
endfunction()

add_executable(uniqbench cli/main.cpp)
target_link_libraries(uniqbench PRIVATE uniqbench_cli uniqbench_gpu uniq_peers)
link_program_data(${PROJECT_BINARY_DIR})
set_target_properties(uniqbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# What run.json says of the build.
set(libraries ${UNIQ_LIBRARY_VERSIONS} "benchmark=${benchmark_VERSION}"
    "nlohmann_json=${nlohmann_json_VERSION}" "fmt=${fmt_VERSION}" "xxhash=${xxhash_VERSION}")
if(UNIQ_HAVE_CUDA)
  list(APPEND libraries "cuda=${CUDAToolkit_VERSION}")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
endif()
list(JOIN libraries " " libraries)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
if(UNIQ_SANITIZE)
  string(APPEND flags " -fsanitize=${UNIQ_SANITIZE}")
endif()
string(STRIP "${flags}" flags)

set(settings ${CMAKE_CURRENT_BINARY_DIR}/build_settings.cmake)
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
file(CONFIGURE OUTPUT ${settings} @ONLY CONTENT [==[
set(SOURCE_DIR [=[@PROJECT_SOURCE_DIR@]=])
set(VERSION @PROJECT_VERSION@)
set(COMPILER "@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@")
set(BUILD_TYPE "@CMAKE_BUILD_TYPE@")
set(FLAGS [=[@flags@]=])
set(CUDA_ARCHITECTURES "@architectures@")
set(LIBRARIES "@libraries@")
]==])
add_custom_target(uniqbench_build_info
  COMMAND ${CMAKE_COMMAND} -DSETTINGS=${settings} -DOUTPUT=${build_info}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildInfo.cmake
  BYPRODUCTS ${build_info}
  COMMENT "Looking up the git commit"
  VERBATIM)
set_source_files_properties(${build_info} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # Each commit changes it.
target_sources(uniqbench_store PRIVATE ${build_info})
