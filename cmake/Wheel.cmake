# What scikit-build-core puts into a wheel beside python/uniqbench: the module, the program with its
# folders, the shared libraries that the two need, and the header and examples for plugins.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
set_target_properties(uniq_python PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_target_properties(uniqbench PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
foreach(target IN ITEMS uniq_python uniqbench)
  # Unlike a RUNPATH, an RPATH also serves what those libraries need in turn.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(CODE "
  set(PROGRAM [[$<TARGET_FILE:uniqbench>]])
  set(CHART_JS [[${UNIQ_CHART_JS}]])
  set(NANOBIND [[${nanobind_DIR}]])
  set(PACKAGE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/uniqbench\")
  include([[${CMAKE_CURRENT_LIST_DIR}/WheelLibraries.cmake]])")
install(TARGETS uniq_python DESTINATION uniqbench)
install(TARGETS uniqbench DESTINATION uniqbench/bin)
install(DIRECTORY ${UNIQBENCH_DATA_FOLDERS} DESTINATION uniqbench/bin PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/slurm DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME uniqbench-slurm)
install(FILES algorithms/include/uniq/plugin.h DESTINATION uniqbench/include/uniq)
install(DIRECTORY harness/examples DESTINATION uniqbench)
