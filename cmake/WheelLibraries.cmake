# This runs while a wheel's files are installed. It copies the shared libraries of PROGRAM, which include the module's,
# into PACKAGE, with the licences that the system has for them.

# The C and C++ runtimes and zlib are the system's own, as for a manylinux wheel.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${PROGRAM} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")

# TBB loads its allocator at run time from its own folder, and is slower without it.
foreach(library IN LISTS libraries)
  if(library MATCHES "^(.*)/libtbb\\.so")
    file(GLOB allocator ${CMAKE_MATCH_1}/libtbbmalloc.so.2)
    list(APPEND libraries ${allocator})
  endif()
endforeach()

file(MAKE_DIRECTORY ${PACKAGE}/lib ${PACKAGE}/licenses)
foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  file(REAL_PATH ${library} file)  # A wheel holds no links.
  file(COPY_FILE ${file} ${PACKAGE}/lib/${name})
endforeach()

foreach(file IN LISTS libraries CHART_JS)
  get_filename_component(name ${file} NAME)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(EXISTS /usr/share/doc/${owner}/copyright)
    file(COPY_FILE /usr/share/doc/${owner}/copyright ${PACKAGE}/licenses/${owner})
  endif()
endforeach()
file(GLOB licence ${NANOBIND}/../../nanobind-*.dist-info/licenses/LICENSE)
if(licence)
  file(COPY_FILE ${licence} ${PACKAGE}/licenses/nanobind)
endif()
